"""Signing in, and who may open which page."""
