"""holdshort: the judge, its records, its API and its command."""
