"""What is known of the user: cards, beliefs and amendments."""
