"""What the vault knows about the world: wiki entries, methods and the concept graph."""
