"""A vault as one user has set it up: its settings, state files and guards."""
