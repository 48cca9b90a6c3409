"""The opt-in schedule: its entry in the system's scheduler, how it stands, and its alerts."""
