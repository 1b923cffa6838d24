from judge.core.errors import BadInput


class Conflict(BadInput):
    """The input is well formed, but the review is not in a state that allows it."""
