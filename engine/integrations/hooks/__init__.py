"""Claude Code's hooks: installing them, and what each does."""
