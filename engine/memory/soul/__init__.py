"""The owner's values: what a close does to them, and how they stand."""
