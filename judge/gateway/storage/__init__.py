"""What agents sent: masking it, storing it, reading it back and erasing it."""
