"""OpenTelemetry spans, read into the steps that their agent took."""
