"""What an open console keeps track of, apart from how it is drawn."""
