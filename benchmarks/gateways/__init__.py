"""What each way in adds to a verdict."""
