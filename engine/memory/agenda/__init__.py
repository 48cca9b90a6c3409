"""What was last fetched of calendars and mail, which is kept outside the vault."""
