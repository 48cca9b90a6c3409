"""The strategic map: lines of projects, the flows between them, and how each is doing."""

from engine.memory.strategy.edits import touch
from engine.memory.strategy.flows import downstream
from engine.memory.strategy.overview import compile_map

__all__ = ["compile_map", "downstream", "touch"]
