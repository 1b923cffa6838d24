"""Taking a step in: building its case, judging it and storing its review. Start at `submit.py`."""
