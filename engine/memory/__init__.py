"""Recall, evidence, and all that is learned from the user and the vault."""
