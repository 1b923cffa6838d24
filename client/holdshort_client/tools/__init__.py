"""Guarded functions: asking before one runs, and resuming one that was left pending."""
