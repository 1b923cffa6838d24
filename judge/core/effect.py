"""What a tool does to the world, inferred from its name and description."""

from judge.core.vocabulary import Effect


def infer_effect(name: str, description: str = "") -> Effect:
    return Effect.READ if name.startswith(("get", "list", "find", "search", "read")) else Effect.UNKNOWN
