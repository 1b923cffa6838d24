from urllib.parse import urlencode

from django import template
from django.template.context import RequestContext
from django.utils.html import escape, format_html
from django.utils.safestring import SafeString

from judge.core.parsing.text import HIDDEN
from judge.gateway.analysis.scope import Scope
from judge.gateway.models import Review
from reviews.analysis.links import query_of, scoped
from reviews.case.presenting import CaseView

register = template.Library()


@register.simple_tag
def within(page: str, scope: Scope, **filters: object) -> str:
    return scoped(page, scope, **filters)


@register.simple_tag
def counted(amount: int, cases: str, **filters: str) -> SafeString:
    """A count that opens its cases: those at the address `cases`, narrowed by `filters`."""
    if not amount:
        return SafeString('<span class="muted">0</span>')
    address = f"{cases}{'&' if '?' in cases else '?'}{urlencode(filters)}" if filters else cases
    return format_html('<a href="{}">{}</a>', address, thousands(amount))


@register.simple_tag(takes_context=True)
def here(context: RequestContext, **changes: object) -> str:
    """This page from its start, with some filters changed or, given "", removed."""
    query = {**query_of(context.request, "before"), **changes}
    return f"{context.request.path}?{urlencode({key: value for key, value in query.items() if value})}".rstrip("?")


@register.filter
def call_line(review: Review) -> str:
    return CaseView(review).call_line


@register.filter
def thousands(amount: float) -> str:
    return f"{amount:,.0f}"


@register.filter
def fine_percent(share: float | None) -> str:
    if share is None:
        return "–"
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}".replace(".0%", "%")


@register.filter
def duration(ms: float | None) -> str:
    """To two significant digits."""
    if ms is None:
        return "–"
    units = (("h", 3_600_000, 2), ("min", 60_000, 2), ("s", 1000, 1))
    unit, length = next(((unit, length) for unit, length, least in units if ms >= least * length), ("ms", 1))
    return f"{float(f'{ms / length:.2g}'):g} {unit}"


@register.filter
def field_value(text: str) -> SafeString:
    """For a form field that must send the text back unchanged, hidden characters and all."""
    return SafeString(HIDDEN.sub(lambda match: "".join(f"&#{ord(each)};" for each in match[0]), escape(text)))
