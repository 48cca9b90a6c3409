"""What an amendment must pass before its owner is asked. A check that fails, denies."""
