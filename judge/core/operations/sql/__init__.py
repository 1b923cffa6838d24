"""What SQL statements would destroy, expose or hide."""
