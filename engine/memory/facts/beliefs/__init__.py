"""What the agent comes to know of its owner without being told to: staged facts, and beliefs."""
