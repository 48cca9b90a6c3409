"""The one queue of changes that wait for the user's yes."""
