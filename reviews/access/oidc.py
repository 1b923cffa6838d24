"""The OpenID Connect code flow. Authlib keeps the state, nonce and PKCE verifier in the session, and checks them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from judge.core.errors import BadInput
from judge.core.parsing.text import clip
from judge.gateway.access.sso import Identity
from reviews.access.oidc_settings import OidcSettings, check_secure, oidc_settings

logger = logging.getLogger(__name__)

_SECONDS_TO_ANSWER = 10
_NAME_CLAIMS = ("preferred_username", "email", "name", "sub")


def to_provider(request: HttpRequest) -> HttpResponse:
    back = reverse("sign-in-oidc-return")
    back = settings.PUBLIC_URL + back if settings.PUBLIC_URL else request.build_absolute_uri(back)
    with _provider(oidc_settings()) as provider:
        response: HttpResponse = provider.authorize_redirect(request, back)
    return response


def identity_from(request: HttpRequest) -> Identity:
    """Who the provider says has signed in. It is asked anew each time, so a change of keys needs no restart."""
    chosen = oidc_settings()
    with _provider(chosen) as provider:
        token = provider.authorize_access_token(request)
        # Only with an ID token are these claims Authlib's, and so checked.
        if "id_token" not in token or not token["userinfo"]["sub"]:
            raise BadInput("The identity provider sent no ID token.")
        claims = dict(token["userinfo"])
        if _claim(claims, chosen.groups_claim) is None and provider.server_metadata.get("userinfo_endpoint"):
            more = provider.userinfo(token=token)
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else claims
        issuer = provider.server_metadata["issuer"]
    groups = _groups(claims, chosen.groups_claim)
    name = next(str(claims[key]) for key in _NAME_CLAIMS if claims.get(key))
    return Identity(issuer, str(claims["sub"]), name, chosen.role_for(groups), _verified_email(claims))


def _verified_email(claims: Mapping[str, Any]) -> str:
    return str(claims.get("email") or "") if claims.get("email_verified") in (True, "true") else ""


def _groups(claims: Mapping[str, Any], name: str) -> list[str]:
    groups = _claim(claims, name)
    if groups is None and (name in (claims.get("_claim_names") or {}) or claims.get("hasgroups")):
        # Not knowing someone's groups is no reason to take their role away.
        raise BadInput(
            "You are in so many groups that the identity provider left them out. Whoever runs it can have it send "
            "only the groups assigned to holdshort, or app roles."
        )
    if name == "email" and not _verified_email(claims):
        raise BadInput("Roles go by email address here, and the identity provider has not verified yours.")
    return [group for group in (groups if isinstance(groups, list | dict) else [groups]) if isinstance(group, str)]


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name with dots is a claim of its own, as with Auth0, or a path, as with Keycloak."""
    outer, _, inner = name.partition(".")
    if name not in claims and isinstance(claims.get(outer), dict):
        return _claim(claims[outer], inner)
    return claims.get(name)


@contextmanager
def _provider(chosen: OidcSettings) -> Iterator[Any]:
    from authlib.common.errors import AuthlibBaseError
    from authlib.integrations.django_client import OAuth
    from joserfc.errors import JoseError

    provider = OAuth().register(
        "provider",
        client_id=chosen.client_id,
        client_secret=chosen.client_secret or None,
        server_metadata_url=f"{chosen.issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={"scope": chosen.scopes, "code_challenge_method": "S256", "default_timeout": _SECONDS_TO_ANSWER},
    )
    try:
        _check_discovery(provider.load_server_metadata(), chosen)
        yield provider
    except BadInput:
        raise
    except (AuthlibBaseError, JoseError) as error:
        if error.error == "mismatching_state":
            raise BadInput("This sign-in was not started in this browser, or is over. Start again.") from None
        # Anyone can put words in this address, so only the log repeats the description.
        logger.warning("Single sign-on failed: %s", clip(str(error), 300))
        raise BadInput(f"Single sign-on failed ({clip(str(error.error), 40)}). The server's log has more.") from None
    except (OSError, ValueError, LookupError, TypeError) as error:
        logger.warning("Single sign-on failed: %s: %s", type(error).__name__, clip(str(error), 300))
        raise BadInput("The identity provider gave no usable answer. The server's log has the cause.") from None


def _check_discovery(metadata: Mapping[str, Any], chosen: OidcSettings) -> None:
    if str(metadata.get("issuer")).rstrip("/") != chosen.issuer.rstrip("/"):
        raise BadInput(f"The provider's issuer, {clip(str(metadata.get('issuer')))}, is not HOLDSHORT_OIDC_ISSUER.")
    for key in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
        check_secure(str(metadata.get(key)), f"The provider's {key}")
