from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.text import clip
from judge.core.policy.policy_edit import Edit
from judge.core.teaching import drafting
from judge.core.teaching.fields import earlier_tools, fields_of
from judge.core.teaching.fixes import Step
from judge.core.vocabulary import Mode
from judge.gateway.access import roles
from judge.gateway.analysis.scope import whole_number
from judge.gateway.config.configure import edit_policy
from judge.gateway.config.setup import current_setup
from judge.gateway.models import Review
from judge.gateway.storage.payloads import is_erased
from reviews.access.permissions import SignedIn, requires, review_or_404
from reviews.case.presenting import CaseView
from reviews.pages.errors import is_htmx
from reviews.teaching.changes import Change
from reviews.teaching.traffic import as_steps, steps_of
from reviews.teaching.views.proposals import save_or_propose

_SECTIONS = ("rules", "quotas", "exceptions")
_STEPS_FOR_FIELDS, _STEPS_TESTED = 30, 300
_BLANK_FORM = {"kind": "rule", "verdict": "review", "window": "24h"}


@require_safe
@requires(roles.PEOPLE)
def rules(request: SignedIn) -> HttpResponse:
    setup = current_setup()
    sections = [(name, getattr(setup.policy, name)) for name in _SECTIONS]
    return render(request, "teaching/rules.html", {"sections": sections, "version": setup.policy_version})


@require_POST
@requires(roles.MAY_CONFIGURE)
def change_rule(request: SignedIn) -> HttpResponse:
    form, user = request.POST, request.user
    section, place = (
        fields.choice(form.get("section"), "section", _SECTIONS),
        whole_number(form.get("place", ""), "place"),
    )
    stated = getattr(current_setup().policy, section)
    if place >= len(stated):
        raise BadInput("The policy has changed since this page was loaded.")
    named = f"the {stated[place].KIND} {clip(stated[place].name)}"
    if (wanted := fields.choice(form.get("to"), "to", [*Mode, "removed"])) == "removed":
        edit, note = Edit((section, place), how="remove"), f"Removed {named}"
    else:
        edit, note = Edit((section, place, "mode"), wanted), f"Switched {named} to {wanted}"
    based_on = whole_number(form.get("based_on", ""), "based_on")
    version = edit_policy([edit], author=user.name, by=user.role, note=note, based_on=based_on)
    messages.success(request, f"Policy version {version.pk} is in force. {note}.")
    return redirect("rules")


@require_http_methods(["GET", "HEAD", "POST"])
@requires(roles.MAY_PROPOSE)
def new_rule(request: SignedIn, uid: object) -> HttpResponse:
    review = review_or_404(uid)
    if is_erased(review):
        raise BadInput("What the agent sent has been erased, so no rule can be started from it.")
    form = request.POST.dict() or _BLANK_FORM
    steps = _steps_like(review, _STEPS_TESTED if request.POST else _STEPS_FOR_FIELDS)
    seed = next(step.case for step in steps if step.id == str(review.uid))
    sample = [seed, *(step.case for step in steps[-_STEPS_FOR_FIELDS:])]
    offered = fields_of(sample)
    context: dict[str, Any] = {"case": CaseView(review), "form": form}
    if request.POST:
        try:
            edit = drafting.drafted(form, seed, offered)
            result = drafting.backtest(edit, seed.policy, steps)
        except BadInput as error:
            context["problem"] = error
        else:
            if "save" in form:
                title = f"Add the {form['kind']} {edit.value['name']}, in shadow"
                return save_or_propose(request, Change(title, [edit], str(result)), reverse("rules"))
            context |= {"entry": edit.value, "backtest": result, "stops_this": str(review.uid) in result.stopped_ids}
    if is_htmx(request):
        return render(request, "teaching/draft.html", context)
    context |= {
        "fields": list(offered.values()),
        "comparisons": drafting.COMPARISONS,
        "rows": _rows(form),
        "earlier_tools": earlier_tools(sample),
        "arguments": list(seed.request.params),
    }
    return render(request, "teaching/new_rule.html", context, status=400 if "problem" in context else 200)


def _steps_like(review: Review, most: int) -> list[Step]:
    """The newest steps of its action, and itself with those just before it, the oldest first."""
    alike = steps_of(review.name).filter(point=review.point)
    found = {each.pk: each for each in (*alike[:most], *alike.filter(pk__lte=review.pk)[: most // 3])}
    return as_steps((found[pk] for pk in sorted(found)), current_setup().policy)


def _rows(form: Mapping[str, str]) -> list[dict[str, str]]:
    parts = ("field", "comparison", "value", "other")
    return [{part: form.get(f"{part}{row}", "") for part in parts} for row in range(drafting.ROWS)]
