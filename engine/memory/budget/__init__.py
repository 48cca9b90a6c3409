"""Bank statements, and what code works out from them. No model is shown a row."""
