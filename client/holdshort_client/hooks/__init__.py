"""Hooks for coding agents.

A hook is a new process before every tool call, and `json`, `socket` or `typing` each take longer to import than the
request takes. So all but `installing` keep to the interpreter's C modules until something unusual happens.
"""
