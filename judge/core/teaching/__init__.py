"""Changes to a policy, worked out from labelled steps: fixes for false alarms, and rules for misses."""
