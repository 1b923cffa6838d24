"""A reply's check comes without its conversation, maybe to another process. The request's check leaves it here."""

import json
import uuid
from datetime import timedelta
from typing import Any, NamedTuple

from django.utils import timezone

from judge.core.parsing.strict_json import compact
from judge.core.secrets import clues
from judge.core.secrets.secret_places import MARK
from judge.gateway.litellm.wire import Check, Json
from judge.gateway.models.litellm import Prompt
from judge.gateway.storage import housekeeping, prepared_sql
from judge.gateway.storage.secrets import new_masker

# Longer than a model takes to reply.
_KEPT_FOR = timedelta(minutes=30)
_BATCH = 200
_STORE = """
    INSERT INTO gateway_prompt (digest, stored_at, nonce, metadata, body) VALUES (%s, %s, %s, %s, %s)
    ON CONFLICT (digest) DO UPDATE
    SET stored_at = excluded.stored_at, nonce = excluded.nonce, metadata = excluded.metadata, body = excluded.body
"""
_FIND = "SELECT nonce, metadata, body FROM gateway_prompt WHERE digest = %s"


class Context(NamedTuple):
    messages: list[Any]
    tools: list[Any]
    metadata: dict[str, str]
    # Tells apart the model calls to which a client gave one id.
    nonce: str


def store(check: Check, messages: list[Json]) -> None:
    body: Json = {"messages": messages, "tools": check.tools}
    written = compact(check.metadata), compact(body)
    if any(map(clues.ANY_SECRET.is_in, written)):
        body = new_masker().request({**body, "metadata": check.metadata})
        written = compact(body.pop("metadata")), compact(body)
    nonce = uuid.uuid4().hex if check.has_clients_id else ""
    with prepared_sql.writing():
        prepared_sql.write(_STORE, [check.digest(check.model_call_id), prepared_sql.moment(), nonce, *written])


def context_of(check: Check) -> Context:
    found = prepared_sql.fetch(_FIND, [check.digest(check.model_call_id)])
    if not found:
        return Context([], [], check.metadata, "")
    ((nonce, metadata, text),) = found
    body = json.loads(_unmasked(text, [check.calls, check.texts]) if MARK.search(text) else text)
    # Only the request names the model as the client did.
    return Context(body["messages"], body["tools"], check.metadata | json.loads(metadata), nonce)


def _unmasked(text: str, reply: Any) -> str:
    """Checks ask where a reply's values came from. So each secret that the reply repeats takes its place again."""
    masker = new_masker()
    masker.learn(reply)
    masker.recognise(reply, earlier=text)
    return masker.restored(text)


def keep(check: Check) -> None:
    """For as long as its reply is held."""
    Prompt.objects.filter(pk=check.digest(check.model_call_id)).update(stored_at=timezone.now())


def delete_old() -> None:
    old = Prompt.objects.filter(stored_at__lt=timezone.now() - _KEPT_FOR)
    housekeeping.delete_in_batches(old, _BATCH)


def erase_customer(key: str, value: str) -> None:
    pair = compact(new_masker().request({"metadata": {key: value}})["metadata"])[1:-1]
    Prompt.objects.filter(metadata__contains=pair).delete()
