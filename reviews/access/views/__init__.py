"""The pages for signing in, people, keys and connecting an agent."""
