"""Quick captures, and sorting them into the wiki once the user has agreed."""
