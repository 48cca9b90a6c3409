"""Calendars and mail. Other people write them, so their text is kept outside the vault."""
