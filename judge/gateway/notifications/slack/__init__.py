"""Held calls in a Slack channel, with buttons that decide them."""
