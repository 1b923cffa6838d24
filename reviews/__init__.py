"""The console, where people decide, label and switch modes."""
