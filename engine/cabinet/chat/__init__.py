"""Plain chat: routing a message, and the conversations that messages belong to."""
