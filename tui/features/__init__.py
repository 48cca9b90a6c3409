"""One noun each: `NOUN` is what the console does, and `NOUN_cli` its commands.

They are apart so that the command line never loads Textual. Each is imported when first used.
"""
