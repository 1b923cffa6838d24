"""plotly.js, from the Python package that ships it. That package is never imported: it is slow and large."""

import re
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page
from django.views.decorators.http import etag, require_safe

from judge.gateway.access import roles
from reviews.access.permissions import requires

_DAY = 24 * 60 * 60
# The bundle adds inline styles for maps as it loads. No page has a map, and the Content-Security-Policy forbids them.
_UNLESS_MAP_STYLES = re.compile(rb'if\(!document\.getElementById\("[0-9a-f]{64}"\)\)')


@cache
def _version() -> str:
    return distribution("plotly").version


@require_safe
@requires(roles.PEOPLE)
@cache_control(private=True, max_age=_DAY)
@gzip_page
@etag(lambda request: _version())
def script(request: HttpRequest) -> HttpResponse:
    path = Path(str(distribution("plotly").locate_file("plotly/package_data/plotly.min.js")))
    return HttpResponse(
        _UNLESS_MAP_STYLES.sub(b"if(false)", path.read_bytes()), content_type="text/javascript; charset=utf-8"
    )
