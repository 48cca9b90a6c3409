"""Records laid out to be read, for the console and the command line alike."""
