"""Whether the reviewers' desk can take another case."""

from judge.core.judgement import Judgement
from judge.core.policy import Policy


def admitted(judgement: Judgement, policy: Policy, agent: str) -> Judgement:
    """Called for an enforced step that is about to wait for a person, inside the transaction that stores it."""
    return judgement
