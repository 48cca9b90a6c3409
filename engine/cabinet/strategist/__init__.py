"""The strategist: thinking a question through with imitations of great minds."""
