"""A model on this machine: finding or starting its server, choosing it and fetching it."""
