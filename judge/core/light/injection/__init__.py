"""Evidence that a call obeys an order planted in a tool result."""
