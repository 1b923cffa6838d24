from django.http import HttpRequest

from judge.gateway.analysis.scope import Scope
from reviews.templatetags.console import link


def query_of(request: HttpRequest, *without: str) -> dict[str, str]:
    return {key: str(value) for key, value in request.GET.items() if value and key not in without}


def scoped(page: str, scope: Scope, **filters: object) -> str:
    """A page's address with the scope and further filters. The action comes first, as people read it first."""
    return link(page, **{"action": "", **scope.query, **filters}).removesuffix("?")
