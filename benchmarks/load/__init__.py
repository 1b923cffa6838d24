"""A real install under load of an uneven kind."""
