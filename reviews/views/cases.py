from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core import fields
from judge.core.precision import LABELS_NEEDED
from judge.core.vocabulary import Outcome
from judge.gateway import roles
from judge.gateway.labels import LABELS, set_label
from judge.gateway.misfires import misfire_table
from judge.gateway.models.fields import from_storable
from judge.gateway.selectors import search_reviews
from reviews.access import SignedIn, requires, review_or_404
from reviews.presenting import CaseView
from reviews.views.errors import is_htmx

_OUTCOMES = {"": "All", **{outcome.value: outcome.capitalize() for outcome in Outcome if outcome != Outcome.UNDECIDED}}
_LABELS = {"": "Any", "none": "Unlabelled", "any": "Labelled", "bad": "Bad", "good": "Good"}


@require_safe
@requires(roles.PEOPLE)
def misfires(request: SignedIn) -> HttpResponse:
    return render(request, "misfires.html", {"rows": misfire_table(), "labels_needed": LABELS_NEEDED})


@require_safe
@requires(roles.PEOPLE)
def cases(request: SignedIn) -> HttpResponse:
    query = {key: str(value) for key, value in request.GET.items()}
    page = search_reviews(query)
    context = {
        "cases": [CaseView(action) for action in page.actions],
        "next_before": page.next_before,
        "action_name": from_storable(query.get("action", "")),
        "filters": [
            ("outcome", "Outcome", _OUTCOMES, query.get("outcome", "")),
            ("label", "Label", _LABELS, query.get("label", "")),
        ],
    }
    return render(request, "cases.html", context)


@require_POST
@requires(roles.MAY_LABEL)
def label(request: SignedIn, uid: object) -> HttpResponse:
    action = review_or_404(uid)
    set_label(action, fields.choice(request.POST.get("label"), "label", LABELS), author=request.user.name)
    return render(request, "parts/label.html", {"action": action}) if is_htmx(request) else redirect("case", uid)
