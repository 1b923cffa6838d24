"""Work that leaves the request: the queue for model judges, and what keeps it honest."""
