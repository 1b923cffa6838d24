"""Saved conversations, read into the requests that their agent would have sent."""
