"""Teaching the gate without YAML: facts about tools, fixes for false alarms, rules for misses, and proposals."""
