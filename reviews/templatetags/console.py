from datetime import datetime
from urllib.parse import urlencode

from django import template
from django.http import QueryDict
from django.urls import reverse
from django.utils import timezone
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from judge.core.text import HIDDEN, clip, escaped
from judge.gateway.models.fields import to_storable

register = template.Library()


@register.filter
def shown(text: object) -> SafeString:
    """Untrusted text as inert HTML, with every hidden character spelled out and marked."""
    return mark_safe(HIDDEN.sub(lambda match: f'<span class="unseen">{escaped(match[0])}</span>', escape(text)))


@register.filter
def excerpt(text: object, limit: int = 120) -> str:
    return clip(str(text), limit)


@register.filter
def percent(share: float | None) -> str:
    if share is None:
        return "–"
    # 100% and 0% are kept for when they are exact.
    whole = int(share * 100 + 0.5)
    return ">99%" if whole == 100 and share < 1 else "<1%" if whole == 0 and share > 0 else f"{whole}%"


@register.filter
def words(name: str) -> str:
    return name.replace("_", " ")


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


@register.simple_tag
def link(name: str, **query: object) -> str:
    """A URL whose query may hold any text that an agent sent."""
    return f"{reverse(name)}?{urlencode({key: to_storable(str(value)) for key, value in query.items() if value})}"


@register.simple_tag
def refiltered(query: QueryDict, key: str, value: str) -> str:
    """The same list with one filter changed, from its first page."""
    kept = {name: chosen for name, chosen in {**query.dict(), "before": "", key: value}.items() if chosen}
    return f"?{urlencode(kept)}"
