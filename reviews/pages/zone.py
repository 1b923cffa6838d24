"""The viewer's time zone, which console.js leaves in a cookie."""

from urllib.parse import unquote
from zoneinfo import ZoneInfo

from django.http import HttpRequest


def zone_of(request: HttpRequest) -> ZoneInfo:
    try:
        return ZoneInfo(unquote(request.COOKIES.get("holdshort_zone", "UTC")))
    except (LookupError, ValueError, OSError):
        return ZoneInfo("UTC")
