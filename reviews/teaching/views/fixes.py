from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from judge.core.teaching.fixes import Fix, false_alarms
from judge.core.vocabulary import Outcome
from judge.gateway.access import roles
from judge.gateway.config.setup import current_setup
from judge.gateway.models.fields import from_storable
from reviews.access.permissions import SignedIn, requires
from reviews.teaching.changes import Change, open_proposals
from reviews.teaching.traffic import as_steps, steps_of
from reviews.teaching.views.proposals import shown_change

# Each is judged several times while the page loads.
_MOST_BY_LABEL = {"good": 200, "bad": 500, "": 100}


@require_safe
@requires(roles.PEOPLE)
def fixes(request: SignedIn) -> HttpResponse:
    if not (action := from_storable(request.GET.get("action", ""))):
        return redirect("misfires")
    setup, stopped = current_setup(), steps_of(action).filter(outcome__in=(Outcome.REJECTED, Outcome.ESCALATED))
    reviews = {label: list(stopped.filter(label=label)[:most]) for label, most in _MOST_BY_LABEL.items()}
    steps = as_steps((review for some in reviews.values() for review in some), setup.policy) if reviews["good"] else []
    groups = false_alarms(steps, setup.policy, setup.scorer)
    context = {
        "action": action,
        "groups": [(group, [_offer(fix, request.user.role) for fix in group.fixes]) for group in groups],
        "labelled": len(reviews["good"]),
        "settled": len(reviews["good"]) - sum(len(group.alarms) for group in groups),
        "has_models": bool(setup.policy.judges.language_models or setup.policy.quotas),
        "most": _MOST_BY_LABEL if any(len(reviews[label]) == most for label, most in _MOST_BY_LABEL.items()) else None,
    }
    return render(request, "teaching/fixes.html", context)


def _offer(fix: Fix, role: str) -> dict[str, Any]:
    change = Change(fix.title, fix.edits, fix.backtest)
    return {
        "change": change,
        "lost": fix.frees("bad"),
        "is_untested": not fix.caught,
        "lines": shown_change(change, role),
        "may_save": change.may_be_saved_by(role),
        "is_proposed": open_proposals().filter(edits=change.edits).exists(),
    }
