"""Fetching calendars and mail, and what the heartbeat makes of them."""
