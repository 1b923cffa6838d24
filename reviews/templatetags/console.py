from collections.abc import Iterable
from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

from judge.core.parsing.text import UNSEEN, clip, escaped
from judge.gateway.models.fields import to_storable
from reviews.case.passages import Passage, Piece

register = template.Library()


@register.filter
def shown(text: object) -> SafeString:
    """Untrusted text as inert HTML, with every hidden character spelled out and marked."""
    return mark_safe(UNSEEN.sub(lambda match: f'<span class="unseen">{escaped(match[0])}</span>', escape(text)))


@register.filter
def excerpt(text: object, limit: int = 120) -> str:
    return spelled(clip(str(text), limit))


@register.filter
def spelled(text: object) -> str:
    """As `shown`, for where there can be no markup. In JSON it means the same."""
    return UNSEEN.sub(lambda match: escaped(match[0]), str(text))


@register.filter
def marked(pieces: Iterable[Piece]) -> SafeString:
    return mark_safe("".join(f"<mark>{shown(text)}</mark>" if is_marked else shown(text) for text, is_marked in pieces))


@register.filter
def pairs(record: dict[str, object]) -> list[tuple[str, object]]:
    """`record.items` would give the value of a key that is named so."""
    return list(record.items())


@register.filter
def folded(text: object) -> SafeString:
    """As `shown`, but a long text gives only a part until it is opened, and says how much it leaves out."""
    passage = text if isinstance(text, Passage) else Passage(str(text))
    if not passage.folded:
        return marked(passage.pieces)
    return format_html(
        '<details class="fold"><summary><span>{}</span> <b>Show {} more characters</b></summary>{}</details>',
        marked(passage.preview),
        f"{passage.folded:,}",
        marked(passage.pieces),
    )


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # 100% and 0% are kept for when they are exact.
    whole = int(share * 100 + 0.5)
    return ">99%" if whole == 100 and share < 1 else "<1%" if whole == 0 and share > 0 else f"{whole}%"


@register.filter
def percent_down(share: float) -> str:
    """For a figure beside its target, which it must not seem to meet when it falls just short."""
    return f"{int(share * 1000 + 1e-6) / 10:g}%"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


@register.filter
def ms_until(moment: datetime) -> int:
    return max(0, int((moment - timezone.now()).total_seconds() * 1000))


@register.filter
def seconds_until(moment: datetime) -> int:
    return max(0, int((moment - timezone.now()).total_seconds()))


@register.filter
def ago(moment: datetime) -> str:
    seconds = (timezone.now() - moment).total_seconds()
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{int(seconds // length)} {unit} ago"
    return "just now"


@register.filter(expects_localtime=True)
def dated(moment: datetime) -> str:
    year = "" if moment.year == timezone.localdate().year else f" {moment.year}"
    return f"{moment.day} {moment:%b}{year}, {moment:%H:%M}"


@register.simple_tag
def link(name: str, **query: object) -> str:
    """A URL whose query may hold any text that an agent sent."""
    return f"{reverse(name)}?{urlencode({key: to_storable(str(value)) for key, value in query.items() if value})}"


@register.simple_tag
def refiltered(query: QueryDict, key: str, value: str) -> str:
    """The same list with one filter changed, from its first page."""
    kept = {name: chosen for name, chosen in {**query.dict(), "before": "", key: value}.items() if chosen}
    return f"?{urlencode(kept)}"
