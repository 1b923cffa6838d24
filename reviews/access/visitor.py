"""Telling apart those who try passwords: by address, and by a cookie that only a successful sign-in sets."""

import ipaddress
import os
import secrets
from datetime import timedelta

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from judge.gateway.access.credentials import digest

PROXIES = "HOLDSHORT_PROXIES"
_REMEMBERED = timedelta(days=365)


def address_of(request: HttpRequest) -> str:
    """Each proxy appends the address that it saw. Anything further left was written by the client."""
    proxies = os.environ.get(PROXIES, "").strip()
    hops = [*filter(None, request.headers.get("X-Forwarded-For", "").split(",")), request.META["REMOTE_ADDR"]]
    trusted = hops[-1 - int(proxies) :] if proxies.isdecimal() else hops[-1:]
    try:
        address = ipaddress.ip_address(_without_port(trusted[0].strip()))
    except ValueError:
        return str(hops[-1])
    if isinstance(address, ipaddress.IPv6Address):
        # One household has a whole /64.
        return str(address.ipv4_mapped or ipaddress.IPv6Network((int(address), 64), strict=False))
    return str(address)


def _without_port(hop: str) -> str:
    return hop.rpartition(":")[0].strip("[]") if hop.count(":") == 1 or "]:" in hop else hop


def known_browser(request: HttpRequest, name: str) -> str:
    return request.get_signed_cookie(_cookie(name), "", max_age=_REMEMBERED) or ""


def remember_browser(response: HttpResponse, name: str) -> None:
    response.set_signed_cookie(
        _cookie(name),
        secrets.token_hex(16),
        max_age=_REMEMBERED,
        path=reverse("sign-in"),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )


def _cookie(name: str) -> str:
    """The signature covers the cookie's name, so one account's cookie is of no use for another."""
    return f"holdshort_known_{digest(name.casefold())[:32]}"
