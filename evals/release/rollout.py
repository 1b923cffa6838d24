"""The canary, the full release and the way back."""

from datetime import timedelta

from django.utils import timezone

from evals import selectors
from evals.core.canary import LEAST_PERCENT, MOST_PERCENT, SAMPLES_NEEDED, Comparison, overall
from evals.models import Prompt, Stage, StageRecord, Status, Version
from evals.release import retries
from evals.release.stages import check_note, locked, mark, require_reached, standing
from judge.core.errors import BadInput
from judge.core.parsing.fields import MAX_NAME
from judge.gateway.errors import Conflict

MOST_INTERNAL_USERS = 1000
_JUST_NOW = timedelta(hours=1)


def start_canary(version: Version, *, users: list[str], auto_rollback: bool, author: str) -> None:
    """To internal users only. Asking again changes the list and the setting."""
    users = list(dict.fromkeys(filter(None, map(str.strip, users))))
    if not 0 < len(users) <= MOST_INTERNAL_USERS or any(len(user) > MAX_NAME for user in users):
        raise BadInput(f"users: list 1 to {MOST_INTERNAL_USERS} internal user ids of up to {MAX_NAME} characters.")
    with locked(version) as prompt:
        _require_shippable(version, Stage.CANARY)
        if prompt.canary_id is None:
            version.percent, version.widened_at, version.canary_ended_at = 0, None, None
            version.save()
        prompt.canary, prompt.internal_users, prompt.auto_rollback = version, users, auto_rollback
        prompt.save()
        note = f"Internal users: {len(users)}. Automatic rollback is {'on' if auto_rollback else 'off'}."
        mark(version, Stage.CANARY, Status.RUNNING, author, note)


def widen(version: Version, *, percent: int, author: str) -> None:
    if not LEAST_PERCENT <= percent <= MOST_PERCENT:
        raise BadInput(f"percent: expected a whole number from {LEAST_PERCENT} to {MOST_PERCENT}.")
    with locked(version) as prompt:
        require_reached(version, Stage.CANARY)
        if prompt.canary_id != version.pk:
            raise Conflict("Start the canary with internal users first.", code="stage_not_reached")
        version.percent, version.widened_at = percent, version.widened_at or timezone.now()
        version.save()
        mark(version, Stage.CANARY, Status.RUNNING, author, f"{percent}% of users, and the internal ones.")


def release(version: Version, *, author: str) -> None:
    with locked(version) as prompt:
        _require_shippable(version, Stage.CANARY)
        if prompt.canary_id == version.pk:
            _conclude_canary(version, author)
        require_reached(version, Stage.RELEASE)
        if standing(version)[Stage.RELEASE].status == Status.ROLLED_BACK and prompt.canary_id != version.pk:
            raise Conflict("This version was rolled back. Take it through a new canary.", code="rolled_back")
        version.released_at = timezone.now()
        version.save()
        prompt.stable, prompt.canary = version, None
        prompt.save()
        mark(version, Stage.RELEASE, Status.PASSED, author, "Given to all users.")


def to_withdraw(prompt: Prompt) -> Version:
    """For a rollback that names no version. One that comes second must not take the good version away too."""
    if prompt.canary:
        return prompt.canary
    if prompt.stable is None:
        raise BadInput(f"No version of {prompt.name} is being given out.")
    since = max(timezone.now() - _JUST_NOW, prompt.stable.released_at or timezone.now())
    withdrawn = StageRecord.objects.filter(version__prompt=prompt, status=Status.ROLLED_BACK, created_at__gte=since)
    if last := withdrawn.last():
        raise Conflict(
            f"Version {last.version.name} has just been rolled back by {last.author}. "
            f"To withdraw {prompt.stable.name} as well, name it.",
            code="rolled_back",
        )
    return prompt.stable


def rollback_warning(version: Version) -> str:
    """Why withdrawing this version would hand its users a harmful one, or nothing."""
    if version.prompt.stable_id != version.pk:
        return ""
    earlier = selectors.released_versions(version.prompt).exclude(pk=version.pk).first()
    harm = retries.harm_since_release(earlier) if earlier else ""
    return f"{harm} A rollback gives it to all users." if harm else ""


def roll_back(version: Version, *, reason: str, author: str, accept_failure: bool = False) -> None:
    """It names the version to withdraw, so that a second click cannot withdraw the one before it too."""
    reason = check_note(reason, "reason")
    with locked(version) as prompt:
        if prompt.canary_id == version.pk:
            stage, prompt.canary, version.canary_ended_at = Stage.CANARY, None, timezone.now()
        elif prompt.stable_id == version.pk:
            if (warning := rollback_warning(version)) and not accept_failure:
                raise Conflict(f"{warning} To do so anyway, send accept_failure.", code="unsafe_fallback")
            reason = f"{reason} {warning}".strip()
            stage, version.released_at = Stage.RELEASE, None
            prompt.stable = selectors.released_versions(prompt).exclude(pk=version.pk).first()
        else:
            raise Conflict(f"No user is being given version {version.name}.", code="not_served")
        version.save()
        prompt.save()
        instead = f"version {prompt.stable.name}" if prompt.stable else "the agent's own prompt"
        mark(version, stage, Status.ROLLED_BACK, author, f"{reason} Its users get {instead}.".strip())


def roll_back_regressions() -> None:
    watched = Prompt.objects.filter(auto_rollback=True).values("canary")
    for version in Version.objects.filter(pk__in=watched).exclude(widened_at=None):
        if worse := _regressions(selectors.comparisons(version)):
            with locked(version) as prompt:
                if prompt.canary_id == version.pk:
                    roll_back(version, reason=f"Automatic. {worse}", author="holdshort")


def _require_shippable(version: Version, stage: Stage) -> None:
    prompt = version.prompt
    if prompt.stable_id == version.pk:
        raise Conflict("This version is released already.", code="released")
    require_reached(version, stage)
    if not version.text:
        raise Conflict("This version has no prompt text to give out. Run its suite with --prompt.", code="no_text")
    if prompt.canary and prompt.canary_id != version.pk:
        raise Conflict(f"Version {prompt.canary.name} is in canary. Release it or roll it back first.", code="busy")


def _conclude_canary(version: Version, author: str) -> None:
    found = selectors.comparisons(version)
    if worse := _regressions(found):
        raise Conflict(f"The canary does worse than the stable version. {worse}", code="regression")
    if standing(version)[Stage.CANARY].status == Status.RUNNING:
        canary, stable = found[0].canary.samples, found[0].stable.samples
        if overall(found) == "too_few":
            raise Conflict(
                f"The canary has {canary} samples and the stable version {stable}; each needs {SAMPLES_NEEDED}. "
                f"{'Wait' if version.percent else 'Widen it'}, or skip the canary with a reason.",
                code="too_few_samples",
            )
        mark(version, Stage.CANARY, Status.PASSED, author, f"No regression in {canary} samples against {stable}.")
    version.canary_ended_at = timezone.now()


def _regressions(found: list[Comparison]) -> str:
    return " ".join(
        f"Its {one.name} rate is {one.canary.share:.1%} against {one.stable.share:.1%}."
        for one in found
        if one.finding == "worse"
    )
