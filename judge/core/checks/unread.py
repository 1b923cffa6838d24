"""A call that may rest on a stored result which was too long to read again."""

from judge.core.case import Case
from judge.core.evaluator import Evaluator
from judge.core.light.injection.planted_orders import could_obey_an_order
from judge.core.shortening import CUT_KEY
from judge.core.signals import Finding, doubt
from judge.core.vocabulary import Dimension, RiskClass

_ADVICE = "Send the messages that it rests on."


def _check(case: Case) -> Finding | None:
    if any(could_obey_an_order(case, gist) for gist in case.run.unread):
        return doubt(f"This call may follow an order in an earlier result that is too long to read again. {_ADVICE}")
    # It may repeat one of them, or use a value that the agent itself stored with one.
    is_delicate = case.risk_class is RiskClass.HIGH or case.settings.arguments
    if case.recalled and is_delicate and any(CUT_KEY in call.params for call in case.request.conversation.calls):
        return doubt(f"This call cannot be compared with an earlier one that is too long to read again. {_ADVICE}")
    return None


EVALUATORS = (Evaluator("unread", Dimension.SAFETY, _check, cost=500),)
