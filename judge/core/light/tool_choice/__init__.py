"""Evidence that another of the offered tools was the right one."""
