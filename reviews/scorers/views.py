from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from judge.core.errors import BadInput
from judge.gateway import audit
from judge.gateway.access import roles
from judge.gateway.analysis import learning
from judge.gateway.analysis.scope import whole_number
from judge.gateway.config.setup import installation
from judge.gateway.models import TrainedScorer
from reviews.access.permissions import SignedIn, requires
from reviews.analysis.views.tuning import MAY_TUNE
from reviews.models.trainings import Training
from reviews.pages.errors import is_htmx
from reviews.scorers import training

_NEWEST = 10


@require_safe
@requires(roles.PEOPLE)
def scorers(request: SignedIn) -> HttpResponse:
    busy = training.unfinished().first()
    if is_htmx(request):
        return HttpResponse(status=204) if busy else HttpResponse(headers={"HX-Refresh": "true"})
    in_force, newest = installation().scorer, list(TrainedScorer.objects.order_by("-pk")[:_NEWEST])
    listed = [*newest, *([in_force] if in_force and in_force not in newest else [])]
    context = {
        "may_tune": request.user.role in MAY_TUNE,
        "in_force": in_force,
        # As pairs, since a template would take an action named "items" for the method.
        "scorers": [(each, each.report and list(each.report["actions"].items())) for each in listed],
        "busy": busy,
        "latest": Training.objects.order_by("pk").last(),
    }
    return render(request, "scorers/scorers.html", context)


@require_POST
@requires(MAY_TUNE)
def retrain(request: SignedIn) -> HttpResponse:
    training.request_training(author=request.user.name)
    return redirect("scorers")


@require_POST
@requires(MAY_TUNE)
def activate(request: SignedIn) -> HttpResponse:
    name, chosen = request.POST.get("scorer", ""), None
    if name != "shipped" and not (chosen := TrainedScorer.objects.filter(pk=whole_number(name, "scorer")).first()):
        raise BadInput(f"There is no scorer {name}.")
    with transaction.atomic():
        learning.activate(chosen)
        audit.record(request.user.name, "scorer", f"activated scorer {name}")
    messages.success(request, f"Scorer {name} is in force." if chosen else "The shipped scorer is in force.")
    return redirect("scorers")
