"""A released import path, kept for the evaluators that use it. New code imports these from `judge.plugins`."""

from judge.core.secrets.detect import Category, Span, find_sensitive

__all__ = ["Category", "Span", "find_sensitive"]
