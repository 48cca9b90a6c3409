"""A deliberation: the plan, its review, each domain's score, and the report."""
