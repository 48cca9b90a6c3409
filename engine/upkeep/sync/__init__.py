"""Keeping a vault in step with its copies elsewhere."""
