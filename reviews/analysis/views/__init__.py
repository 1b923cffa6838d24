"""The analysis pages."""
