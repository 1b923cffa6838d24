"""Evidence on whether the user asked for a call."""
