"""The seam between vault layouts. Nothing above it asks which layout a vault has."""

from vault.layouts.base import Layout
from vault.layouts.known import Aethrom, Homie, LifeOS, LifeOSMemory
from vault.layouts.plain import Plain
from vault.tree import Tree

__all__ = ["Layout", "layout_of"]


def layout_of(tree: Tree) -> Layout:
    """The first layout that fits. The order matters: a Life OS vault may also hold USER.md."""
    for layout in (LifeOS, Aethrom, Homie, LifeOSMemory):
        if layout.fits(tree):
            return layout(tree)
    return Plain(tree)
