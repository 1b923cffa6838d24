"""Suites, graders and the gate. No Django."""
