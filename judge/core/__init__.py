"""Everything that judges a step. No Django and no network."""
