"""What the API, the commands and the console all read."""

from datetime import date

from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from evals.core.canary import Comparison, Rate
from evals.core.health import Age, age_of
from evals.core.results import Result
from evals.models import Evaluation, Outcome, Prompt, Stage, Version
from evals.release.stages import standing

_LONGEST_WINDOW = 5
_LARGEST_ID = 2**31


def find_evaluation(number: int) -> Evaluation | None:
    return Evaluation.objects.select_related("version__prompt").filter(pk=min(number, _LARGEST_ID - 1)).first()


def find_prompt(name: str) -> Prompt | None:
    found = Prompt.objects.select_related("stable", "canary").defer("first_seen")
    return found.filter(name=name).first() if name.isprintable() else None


def find_version(prompt: str, name: str) -> Version | None:
    found = Version.objects.select_related("prompt")
    return found.filter(prompt__name=prompt, name=name).first() if (prompt + name).isprintable() else None


def evaluations() -> QuerySet[Evaluation]:
    """Newest first, without their large columns."""
    found = Evaluation.objects.select_related("version__prompt").order_by("-pk")
    return found.defer("suite_json", "result_json", "version__text", "version__prompt__first_seen")


def released_versions(prompt: Prompt) -> QuerySet[Version]:
    """Newest first. One that was rolled back is not among them."""
    return prompt.versions.exclude(released_at=None).order_by("-released_at")


def released_results(version: Version) -> list[Result]:
    """What the last releases besides this one scored in the full lane when they shipped, oldest first."""
    results: list[Result] = []
    for other in released_versions(version.prompt).exclude(pk=version.pk).iterator():
        shipped_on = other.evaluations.filter(lane="full", passed=True, created_at__lte=other.released_at)
        # "ci" sorts before "local".
        if (evaluation := shipped_on.order_by("stage", "-pk").first()) and evaluation.result:
            results.append(evaluation.result)
        if len(results) == _LONGEST_WINDOW:
            break
    return results[::-1]


def cautions(version: Version) -> list[str]:
    """Of the scores that the version stands on."""
    records = standing(version)
    scored = filter(None, (records[stage].evaluation for stage in (Stage.LOCAL, Stage.CI)))
    return list(dict.fromkeys(caution for one in scored if one.result for caution in one.result.cautions))


def suite_age(evaluation: Evaluation) -> Age:
    first_seen = {case: date.fromisoformat(day) for case, day in evaluation.version.prompt.first_seen.items()}
    return age_of(evaluation.suite.cases, timezone.now().date(), first_seen)


def comparisons(version: Version) -> list[Comparison]:
    """The canary against the rest, over the same time. Internal users are no fair sample, and are left out."""
    during = Outcome.objects.none()
    if version.widened_at:
        during = Outcome.objects.filter(prompt=version.prompt_id, internal=False, created_at__gte=version.widened_at)
    if version.canary_ended_at:
        during = during.filter(created_at__lte=version.canary_ended_at)
    canary, stable = _rates(during.filter(version=version)), _rates(during.exclude(version=version))
    return [Comparison(name, canary[name], stable[name]) for name in ("success", "complaint", "anomaly")]


def internal_rates(version: Version) -> dict[str, Rate]:
    return _rates(Outcome.objects.filter(prompt=version.prompt_id, version=version, internal=True))


def _rates(outcomes: QuerySet[Outcome]) -> dict[str, Rate]:
    counts = outcomes.aggregate(
        runs=Count("pk"),
        ended=Count("success"),
        **{f"{name}_count": Count("pk", filter=Q(**{name: True})) for name in ("success", "complaint", "anomaly")},
    )
    return {
        "success": Rate(counts["success_count"], counts["ended"]),
        "complaint": Rate(counts["complaint_count"], counts["runs"]),
        "anomaly": Rate(counts["anomaly_count"], counts["runs"]),
    }
