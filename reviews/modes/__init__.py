"""Shadow and enforce: what is set, what is ready, and what a change would do."""
