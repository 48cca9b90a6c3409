"""Sources, the pages compiled from them, and what is known of each person and thing."""
