"""What every page shares: its frame, navigation, charts and error pages."""
