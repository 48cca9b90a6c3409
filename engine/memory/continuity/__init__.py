"""Conversations that outlive their context: summaries, handoffs and the opening context."""
