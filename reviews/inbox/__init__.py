"""The pages on which reviewers decide held calls."""
