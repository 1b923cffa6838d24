"""The release gate: suites, scores, and the stages that a prompt goes through."""
