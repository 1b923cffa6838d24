from typing import Any

from django.core.paginator import Page, Paginator
from django.http import HttpRequest

_PER_PAGE = 50


def page_of(request: HttpRequest, items: Any) -> "Page[Any]":
    return Paginator(items, _PER_PAGE).get_page(request.GET.get("page"))
