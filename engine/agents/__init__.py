"""What every agent is made of: a brief, a typed reply, and the providers that answer."""
