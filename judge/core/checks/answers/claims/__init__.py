"""What an answer says was done, set against the calls that were made."""
