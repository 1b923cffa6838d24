"""The policy, modes and scorer in force, and changing them."""
