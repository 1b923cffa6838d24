import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from judge.gateway import audit
from judge.gateway.access.accounts import create_link_token
from judge.gateway.models import Account, ApiKey, AuditEvent


def secret_on(page):
    return re.search(r'id="secret">(.*?)<', page.text)[1]


def roles():
    return dict(Account.objects.values_list("name", "role"))


def test_an_invited_person_gets_in_and_a_taken_name_is_refused(signed_in):
    admin, newcomer = signed_in(), Client()

    newcomer.get(secret_on(admin.post("/users", {"name": "ada@example.org", "role": "analyst"})))

    assert newcomer.get("/account").context["account"].role == "analyst"
    for name, role in (("ada@example.org", "admin"), ("<b>", "ops"), ("bob", "agent")):
        assert admin.post("/users", {"name": name, "role": role}).status_code == 400
    assert roles() == {"admin": "admin", "ada@example.org": "analyst"}


def test_a_demoted_or_removed_person_loses_access_at_once_and_for_good(signed_in):
    admin, ops = signed_in(), signed_in("ops")
    ops.post("/account", {"password": "three amber kettles"})
    admin.post("/users/role", {"name": "ops", "role": "reviewer"})
    assert ops.post("/modes/emergency", {"switch": "on"}).status_code == 403
    unused_link = create_link_token("ops", None)

    admin.post("/users/remove", {"name": "ops"})

    assert ops.get("/modes").url.startswith("/sign-in")
    assert admin.post("/users", {"name": "ops", "role": "admin"}).status_code == 200
    assert ops.get("/modes").url.startswith("/sign-in")
    assert Client().get(f"/sign-in/{unused_link}").status_code == 403
    assert Client().post("/sign-in", {"name": "ops", "password": "three amber kettles"}).status_code == 400


def test_the_last_admin_stays(signed_in):
    admin = signed_in()

    for address in ("/users/remove", "/users/role"):
        assert "the last admin" in admin.post(address, {"name": "admin", "role": "ops"}).text
    admin.post("/users", {"name": "second", "role": "admin"})
    admin.post("/users/remove", {"name": "admin"})

    assert roles() == {"admin": "", "second": "admin"}


@pytest.mark.parametrize("role", ["admin", "reviewer", "analyst"])
def test_ops_hands_out_and_takes_away_nothing_above_itself(gate, signed_in, role):
    signed_in()
    signed_in(role)
    ops, before = signed_in("ops"), roles()
    gate.key(role)

    refusals = [
        ops.post("/users", {"name": "friend", "role": role}),
        ops.post("/users/remove", {"name": role}),
        ops.post("/keys", {"name": "mine", "role": role}),
        ops.post(f"/keys/{ApiKey.objects.get(role=role).pk}/revoke"),
    ]

    assert [refusal.status_code for refusal in refusals] == [403] * 4
    assert roles() == before
    assert list(ApiKey.objects.filter(role=role).values_list("name", "revoked_at")) == [(role, None)]


def test_a_role_change_voids_a_link_that_someone_else_may_hold(signed_in):
    link = secret_on(signed_in("ops").post("/users", {"name": "friend", "role": "ops"}))

    signed_in().post("/users/role", {"name": "friend", "role": "admin"})

    assert Client().get(link).status_code == 403


def test_a_key_is_shown_once_works_and_is_revoked(gate, signed_in):
    ops = signed_in("ops")
    key = secret_on(ops.post("/keys", {"name": "support", "role": "agent"}))

    def status():
        return gate.send("POST", "/v1/review", '{"action": "look"}', {"Authorization": f"Bearer {key}"}).status_code

    assert status() == 200
    listed = {row.name: row for row in ops.get("/keys").context["keys"]}["support"]
    assert listed.last_used_at
    assert key not in ops.get("/keys").text + ops.get("/audit").text
    ops.post(f"/keys/{listed.pk}/revoke")
    assert status() == 401


def summaries(client, query=""):
    return [f"{event['who']} {event['summary']}" for event, _ in client.get(f"/audit?{query}").context["events"]]


def test_the_audit_log_has_each_change_once_and_filters_them(gate, signed_in):
    admin = signed_in()
    today = timezone.now().date()
    AuditEvent.objects.update(created_at=timezone.now() - timedelta(days=2))
    for _ in range(2):
        gate.set_mode("shadow", agent="billing", action="pay\x00")
        gate.ok("PUT", "/v1/emergency", {"on": True}, by="ops")
    admin.post("/users", {"name": "ada", "role": "analyst"})

    assert summaries(admin, f"actor=ops&since={today}") == [
        "ops turned the emergency switch on",
        "ops switched pay\x00 of the agent billing to shadow",
    ]
    assert summaries(admin, "kind=user&q=ADA+as") == ["admin added ada as analyst"]
    assert summaries(admin, "until=2000-01-01") == summaries(admin, "actor=%00") == []
    assert admin.get("/audit?since=yesterday").status_code == 400
    assert {"mode", "emergency", "key", "policy", "sign-in", "user"} <= set(admin.get("/audit").context["kinds"])


def test_the_audit_log_pages_without_gaps(signed_in):
    admin = signed_in()
    for number in range(150):
        audit.record("bot", "test", str(number))

    older = admin.get("/audit?actor=bot").context["older"]

    both = summaries(admin, "actor=bot") + summaries(admin, f"actor=bot&before={older}")
    assert both == [f"bot {number}" for number in reversed(range(150))]
