"""Judging stored steps again under a draft policy."""
