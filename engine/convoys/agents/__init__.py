"""What a model does for a convoy or as a persona: a task, a plan's draft, a turn or a vote."""
