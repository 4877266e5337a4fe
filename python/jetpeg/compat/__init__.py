"""Other libraries' calls, with their arguments, defaults and strictness: change only the import."""
