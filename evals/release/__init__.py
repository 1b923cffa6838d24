"""A version's way through the stages to all users, and back."""
