"""Putting a message before the cabinet: triage, and where it calls for one, a deliberation."""
