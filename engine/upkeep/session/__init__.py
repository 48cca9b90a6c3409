"""Opening a session, closing it, and looking back over many."""
