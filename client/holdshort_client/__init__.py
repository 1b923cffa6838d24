"""The holdshort client."""
