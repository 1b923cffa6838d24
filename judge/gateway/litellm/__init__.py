"""LiteLLM's generic guardrail. It checks each model call twice: the request before it is sent, and then the reply."""
