"""One case as a person sees it, and the list of all cases."""
