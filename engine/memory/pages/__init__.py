"""What is known of the world: the wiki and the compiled knowledge base."""
