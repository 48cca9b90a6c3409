"""DREAM: what a close finds by looking back over the last few days."""

from engine.memory.dream.seen import for_roles

__all__ = ["for_roles"]
