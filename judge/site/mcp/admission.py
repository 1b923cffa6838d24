"""Who is calling which server, and in which session."""

import hashlib
import secrets
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.core.signing import BadSignature, Signer

from holdshort_client.mcp.wire import key_of
from judge.core.parsing.fields import MAX_NAME
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.document import McpServer
from judge.gateway.access import roles
from judge.gateway.access.callers import identify, seconds_to_wait
from judge.site.mcp.headers import SESSION, Headers, unwrapped
from judge.site.mcp.responder import Refusal


@dataclass(frozen=True)
class Visit:
    agent: str
    name: str
    policy: Policy
    # Above zero if the key is over its rate limit.
    seconds_to_wait: int
    # Ours and the server's. Either is empty when there is none.
    session: str
    upstream_session: str
    run_id: str

    @property
    def server(self) -> McpServer:
        return self.policy.mcp_servers[self.name]

    def call_id_start(self, request_id: Any = None) -> str:
        """How the ids of the session's calls start, or of one request's. Any web process finds them by it."""
        start = f"mcp-{_short_hash([self.name, self.session or self.run_id])}-"
        return start if request_id is None else f"{start}{_short_hash(request_id)}-"


def admit(name: str, headers: Headers, scheme: str) -> Visit:
    """Reads the database, so call it on a thread."""
    if "origin" in headers and headers["origin"] not in (settings.PUBLIC_URL, f"{scheme}://{headers.get('host')}"):
        raise Refusal(403, "Origin: pages of other sites may not call this.")
    kind, _, token = headers.get("authorization", "").partition(" ")
    caller = identify(token.strip()) if kind.lower() == "bearer" else None
    if caller is None:
        problem = "this key is unknown or revoked" if token else "send an agent's key as Bearer KEY"
        raise Refusal(401, f"Authorization: {problem}.", www_authenticate="Bearer")
    agent, policy = caller.key.name, caller.setup.policy
    if caller.key.role not in roles.MAY_ASK:
        raise Refusal(403, f"This needs the role {roles.in_words(roles.MAY_ASK)}, not {caller.key.role}.")
    server = policy.mcp_servers.get(name)
    if server is None:
        raise Refusal(404, f"The policy's mcp_servers has no server named {clip(name)!r}.")
    if server.agents is not None and agent not in server.agents:
        raise Refusal(403, f"The key {agent} is not among mcp_servers.{name}.agents.")
    ours, theirs = _sessions(agent, name, headers.get(SESSION))
    run_id = unwrapped(headers.get("x-holdshort-run", "")) or (ours and f"mcp-{ours}")
    if len(run_id) > MAX_NAME:
        raise Refusal(400, f"X-Holdshort-Run: at most {MAX_NAME} characters.")
    return Visit(agent, name, policy, seconds_to_wait(caller), ours, theirs, run_id)


def new_session(visit: Visit, upstream_session: str) -> str:
    """The server sees one credential for all agents, so it cannot keep one out of another's session. This does.

    A server with no sessions gets them too, since they tell one client's run and cancellations from another's.
    """
    return _signer(visit.agent, visit.name).sign(f"{secrets.token_hex(8)}.{upstream_session}")


def _sessions(agent: str, name: str, signed: str | None) -> tuple[str, str]:
    try:
        ours, _, theirs = _signer(agent, name).unsign(signed).partition(".") if signed else ("", "", "")
    except BadSignature:
        raise Refusal(404, "This key has no such session. Start a new one.") from None
    return ours, theirs


def _signer(agent: str, name: str) -> Signer:
    return Signer(salt=key_of(["mcp session", agent, name]))


def _short_hash(value: Any) -> str:
    return hashlib.sha256(key_of(value).encode()).hexdigest()[:12]
