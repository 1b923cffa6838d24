"""Evidence on where a call's values came from."""
