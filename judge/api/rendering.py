from collections.abc import Iterable
from typing import Any

from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.renderers import BaseRenderer, JSONRenderer
from rest_framework.request import Request
from rest_framework.utils.encoders import JSONEncoder

# ASCII, since a lone surrogate can only be sent escaped.
_encode = JSONEncoder(allow_nan=False, check_circular=False, separators=(",", ":")).encode


class CompactJson(JSONRenderer):
    def render(self, data: Any, *options: Any, **more: Any) -> bytes:
        return b"" if data is None else _encode(data).encode()


class AlwaysJson(DefaultContentNegotiation):
    """A stray Accept header must not cost an agent its verdict."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type
