"""Chat, deliberation, the strategist and research."""
