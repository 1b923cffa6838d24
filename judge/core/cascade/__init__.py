"""The tiers, and how their signals become a verdict. Start at `cascade.py`."""
