"""Runs: their events and journals, and following them as they grow."""
