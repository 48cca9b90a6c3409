"""Jobs, the timer, the start and close of a session, the inbox, the agenda and sync."""
