"""Retraining the light scorer, and choosing the one in force."""
