"""Versions and their stages."""

import difflib
import re

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST, require_safe

from evals import charts, selectors
from evals.core.canary import LEAST_PERCENT, MOST_PERCENT, SAMPLES_NEEDED, overall
from evals.core.capture import as_yaml
from evals.models import Prompt, Stage, Status, Version
from evals.release import rollout, spot_checks, stages
from evals.views.paging import page_of
from judge.core.parsing import fields
from judge.core.parsing.text import printable
from judge.gateway.access import roles
from reviews.access.permissions import SignedIn, requires

_PERCENTS = [str(percent) for percent in range(LEAST_PERCENT, MOST_PERCENT + 1)]


def _version(number: int) -> Version:
    return get_object_or_404(Version.objects.select_related("prompt"), pk=number)


@require_safe
@requires(roles.PEOPLE)
def overview(request: SignedIn) -> HttpResponse:
    versions = Version.objects.select_related("prompt").prefetch_related("records").defer("text").order_by("-pk")
    page = page_of(request, versions)
    context = {
        "prompts": Prompt.objects.select_related("stable", "canary").order_by("name"),
        "stages": list(Stage),
        "page": page,
        "versions": [(version, stages.standing(version).values()) for version in page],
    }
    return render(request, "evals/releases.html", context)


@require_safe
@requires(roles.PEOPLE)
def version_page(request: SignedIn, number: int) -> HttpResponse:
    version = _version(number)
    standing, comparisons = stages.standing(version), selectors.comparisons(version)
    cautions = selectors.cautions(version)
    is_out = version.serving == "stable"
    is_tried = standing[Stage.CANARY].status == Status.SKIPPED or (version.percent and version.serving == "canary")
    context = {
        "version": version,
        "standing": [(stage, record, _without(cautions, record.note)) for stage, record in standing.items()],
        "cautions": cautions,
        "rollback_warning": rollout.rollback_warning(version),
        "skippable": [] if is_out else [stage for stage, record in standing.items() if stages.may_skip(stage, record)],
        "blocker": "" if is_out else stages.blocker(version, Stage.CANARY),
        "review": spot_checks.findings_of(version),
        "is_checking": standing[Stage.SPOT_CHECK].status == Status.RUNNING,
        "may_release": is_tried and not is_out,
        "comparisons": comparisons,
        "finding": overall(comparisons),
        "samples_needed": SAMPLES_NEEDED,
        "internal": selectors.internal_rates(version),
        "chart": charts.rates(comparisons) if comparisons[0].canary.samples else None,
        "users": printable(", ".join(version.prompt.internal_users)),
        "percents": _PERCENTS,
        "changes": _changes(version),
        "history": [(Stage(record.stage), record) for record in version.records.order_by("-pk")],
    }
    return render(request, "evals/version.html", context)


def _without(cautions: list[str], note: str) -> str:
    """The page gives them once, above the stages."""
    for caution in cautions:
        note = note.replace(f" {caution}", "")
    return note


def _changes(version: Version) -> list[tuple[str, str]]:
    """Each line of the diff from the stable version, with its class."""
    stable = version.prompt.stable
    if stable is None or stable == version:
        return []
    diff = list(difflib.unified_diff(stable.text.splitlines(), version.text.splitlines(), lineterm=""))[2:]
    return [({"+": "added", "-": "removed", "@": "hunk"}.get(line[:1], ""), line) for line in diff]


@require_safe
@requires(roles.MAY_LABEL)
def spot_check(request: SignedIn, number: int) -> HttpResponse:
    version = _version(number)
    review = spot_checks.findings_of(version)
    check = next((one for one in review.checks if one.good is None), None)
    if check is None or stages.standing(version)[Stage.SPOT_CHECK].status != Status.RUNNING:
        return redirect("release", number)
    case = check.attempt.evaluation.suite.by_id()[check.attempt.case]
    context = {"version": version, "review": review, "check": check, "case": as_yaml([case])}
    return render(request, "evals/spot_check.html", context)


@require_POST
@requires(roles.MAY_LABEL)
def answer(request: SignedIn, number: int, check: int) -> HttpResponse:
    version = _version(number)
    good = fields.choice(request.POST.get("answer"), "answer", ("good", "bad")) == "good"
    drawn = get_object_or_404(spot_checks.sample_of(version), pk=check)
    spot_checks.answer(version, drawn, good=good, note=request.POST.get("note", ""), author=request.user.name)
    return redirect("spot-check", number)


@require_POST
@requires(roles.MAY_CONFIGURE)
def move(request: SignedIn, number: int) -> HttpResponse:
    version, form, author = _version(number), request.POST, request.user.name
    match fields.choice(form.get("move"), "move", ("skip", "canary", "widen", "release", "rollback")):
        case "skip":
            stage = Stage(fields.choice(form.get("stage"), "stage", list(Stage)))
            stages.skip(version, stage, reason=form.get("reason", ""), author=author)
        case "canary":
            users = re.split(r"[,\n]", form.get("users", ""))
            rollout.start_canary(version, users=users, auto_rollback="auto_rollback" in form, author=author)
        case "widen":
            rollout.widen(version, percent=int(fields.choice(form.get("percent"), "percent", _PERCENTS)), author=author)
        case "release":
            rollout.release(version, author=author)
        case "rollback":
            rollout.roll_back(version, reason="", author=author, accept_failure="accept_failure" in form)
    return redirect("release", number)
