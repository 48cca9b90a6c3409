"""Researching a topic from several angles, into a wiki draft whose tags code decides."""
