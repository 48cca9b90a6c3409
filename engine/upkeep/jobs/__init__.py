"""Upkeep. A job is a function and a cadence, and it has run when its output exists."""
