"""What becomes of a decision: its tasks, its outcome, and a page to show to others."""
