"""Notion as a sync target: captures come in from it, and a copy of some records goes out."""
