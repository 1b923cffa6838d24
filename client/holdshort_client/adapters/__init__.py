"""One module for each framework. Each imports its framework, so none is imported here."""
