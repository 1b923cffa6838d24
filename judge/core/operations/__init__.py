"""What a call would do, read from its shell commands and its SQL."""
