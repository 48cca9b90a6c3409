"""Holding answers to the anchors and to past corrections, where that takes judgement."""
