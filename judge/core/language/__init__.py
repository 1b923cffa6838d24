"""Reading English and Chinese: words, verbs, dates, units, and how a tool says that it failed."""
