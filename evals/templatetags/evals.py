from django import template

from evals.core.runs import Run, transcript

register = template.Library()

_TONES = {
    **dict.fromkeys(("passed", "better", "same", "within", "stable"), "good"),
    **dict.fromkeys(("failed", "rolled_back", "worse"), "bad"),
    **dict.fromkeys(("skipped", "below"), "warn"),
    **dict.fromkeys(("running", "canary"), "info"),
}


@register.filter
def tone(status: str) -> str:
    return _TONES.get(status, "plain")


@register.filter
def trace(run: Run) -> list[tuple[str, str]]:
    return transcript(run.messages)


@register.filter
def rate(share: float | None) -> str:
    return "–" if share is None else f"{share:.1%}"
