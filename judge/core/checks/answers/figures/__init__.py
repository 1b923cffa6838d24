"""The numbers, dates and ids in an answer, set against its data."""
