"""Judges that need a network or a model server. No Django."""
