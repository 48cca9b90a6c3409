"""Bringing past conversations with other assistants into the vault."""
