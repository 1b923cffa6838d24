"""Hooks for coding agents.

A hook is a new process before every tool call. `http.client`, `typing` and `pathlib` each take longer to import than
the request takes, so all but `installing` do without them until something unusual happens.
"""
