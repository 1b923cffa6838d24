"""What a command line would execute, apart from what is only text."""
