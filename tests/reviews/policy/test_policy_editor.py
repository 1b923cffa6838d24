import html

import pytest
import yaml

from judge.core.errors import BadInput
from judge.gateway.config.setup import current_setup, installation
from judge.gateway.models import AuditEvent
from reviews.models.replays import Replay
from reviews.policy.concealing import conceal, reveal

RULE = "rules:\n  - {name: no-wires, when: action == 'wire', verdict: deny}\n"
SECRET = "T0KEN5ecret"
WIRED = f"""\
# was slack://old/{SECRET}
judges:
  deep: {{type: openai, url: "http://judge:{SECRET}@127.0.0.1:9/v1", model: big}}
mcp_servers:
  shop: {{url: "http://127.0.0.1:9/mcp?key={SECRET}"}}
notifications:
  apprise:
    - json://127.0.0.1:9/{SECRET}  # the team's channel
  webhooks:
    - secret_env: HOOK_SECRET
      url: >-
        http://127.0.0.1:9/{SECRET}
"""


def submit(client, text, to="save", **more):
    return client.post(f"/policy/{to}", {"text": text, "based_on": installation().policy_id, **more})


def test_a_fault_is_named_by_line_and_the_text_is_kept(gate, signed_in):
    before, text = installation().policy_id, RULE + "budgets:\r\n  stepz: 3\r\n"

    page = submit(signed_in("ops"), text)

    assert page.status_code == 400
    assert [(problem.line, "Did you mean steps?" in problem.text) for problem in page.context["problems"]] == [
        (4, True)
    ]
    assert RULE in html.unescape(page.text)
    assert installation().policy_id == before


def test_saving_comparing_and_rolling_back(gate, signed_in):
    client, first = signed_in("ops"), installation().policy

    page = client.get(submit(client, RULE, note="No more wires").url)
    assert gate.ask(action="wire")["verdict"] == "deny"
    assert ("added", "+" + RULE.splitlines()[1]) in page.context["changes"]
    assert "No more wires" in client.get("/policy/versions").text
    assert client.post(f"/policy/versions/{first.pk}/roll-back", {"based_on": first.pk}).status_code == 400
    client.post(f"/policy/versions/{first.pk}/roll-back", {"based_on": first.pk + 1})

    assert (installation().policy.text, installation().policy_id) == (first.text, first.pk + 2)
    assert [event.summary for event in AuditEvent.objects.filter(actor="ops", kind="policy").order_by("pk")] == [
        f"saved policy version {first.pk + 1}, changing rules: No more wires",
        f"saved policy version {first.pk + 2}, changing rules: Rolled back to version {first.pk}",
    ]


def test_a_version_saved_meanwhile_is_overwritten_only_on_purpose(gate, signed_in):
    client, base = signed_in("ops"), installation().policy_id
    gate.set_policy(budgets={"steps": 77})

    refused = submit(client, RULE, based_on=base)
    assert refused.status_code == 409
    assert ("added", "+  steps: 77") in refused.context["theirs"]
    gate.set_policy(budgets={"steps": 78})
    assert submit(client, RULE, based_on=base, replaces=base + 1).status_code == 409
    assert current_setup().policy.budgets.steps == 78

    assert submit(client, RULE, based_on=base, replaces=base + 2).status_code == 302
    assert installation().policy.text == RULE


@pytest.mark.parametrize(
    "change",
    [
        {"judges": {"deep": {"type": "openai", "url": "http://127.0.0.1:9/v1", "model": "big"}}},
        {"judges": {"light": {"type": "llama", "model": "/models/small.gguf", "enabled": False}}},
        {"mcp_servers": {"shop": {"url": "http://127.0.0.1:9/mcp"}}},
        {"notifications": {"apprise": ["json://127.0.0.1:9"]}},
        {"notifications": {"webhooks": [{"url_env": "HOOK", "secret_env": "HOOK_SECRET"}]}},
    ],
)
def test_only_an_admin_rewires_the_server_by_saving_replaying_or_rolling_back(gate, signed_in, change):
    ops, text, plain = signed_in("ops"), yaml.safe_dump(change), installation().policy

    assert [submit(ops, text, to).status_code for to in ("check", "save", "replay")] == [403] * 3
    assert not Replay.objects.exists()
    assert submit(signed_in(), text).status_code == 302
    wired = installation().policy_id
    gate.import_policy(plain.text)

    assert ops.post(f"/policy/versions/{wired}/roll-back", {"based_on": wired + 1}).status_code == 403
    assert [submit(ops, text, to, based_on=wired, replaces=wired + 1).status_code for to in ("save", "replay")] == [
        403
    ] * 2
    assert installation().policy.text == plain.text


def test_ops_may_tune_a_judge_but_not_choose_its_key(gate, signed_in):
    ops, judge = signed_in("ops"), {"type": "openai", "url": "http://127.0.0.1:9/v1", "model": "big"}
    gate.set_policy(judges={"deep": judge})

    assert submit(ops, yaml.safe_dump({"judges": {"deep": {**judge, "timeout": 3}}})).status_code == 302
    refused = submit(ops, yaml.safe_dump({"judges": {"deep": {**judge, "api_key_env": "OTHER"}}}))
    assert "This changes judges.deep.api_key_env" in refused.text


def test_ops_edits_around_secret_urls_without_ever_seeing_them(gate, signed_in):
    gate.import_policy(WIRED)
    ops, version = signed_in("ops"), installation().policy_id
    draft = ops.get("/policy").context["text"] + RULE

    replay = submit(ops, draft, "replay").url
    pages = [submit(ops, draft, "check"), submit(ops, draft + "[", "check"), ops.get(submit(ops, draft).url)]
    addresses = (
        "/policy",
        f"/policy/versions/{version}",
        replay,
        f"/policy?replay={Replay.objects.get().pk}",
        "/audit",
    )
    pages += [*map(ops.get, addresses), signed_in("reviewer").get("/policy")]

    assert installation().policy.text == WIRED + RULE
    assert [page.status_code for page in pages] == [200, 400, *[200] * 7]
    assert not [page for page in pages if SECRET in page.text]
    assert signed_in().get("/policy").context["text"] == WIRED + RULE


@pytest.mark.parametrize(
    "moved",
    [
        "budgets: {{steps: {url}}}",
        "rules: [{{name: a, when: 'true', verdict: deny, reason: {url}}}]",
        "notifications: {{apprise: [&it {url}], group_seconds: *it}}",
        "notifications: {{apprise: [{url}/more]}}",
        "notifications: {{apprise: [{{{url}: 1}}]}}",
    ],
)
def test_a_hidden_url_is_not_put_back_where_it_could_be_read(moved):
    hidden = yaml.safe_load(conceal(WIRED))["notifications"]["apprise"][0]

    with pytest.raises(BadInput, match="line 1: a hidden URL"):
        reveal(moved.format(url=hidden), WIRED)


def test_ordinary_urls_stay_readable():
    text = """\
# See https://example.org/runbook
judges: {deep: {type: openai, url: "http://127.0.0.1:9/v1", model: big}}
rules: [{name: a, when: 'params.to == "s3://bucket?x"', verdict: deny}]
"""
    assert conceal(text) == text


def test_retention_is_suggested_until_it_is_set(gate, signed_in):
    gate.import_policy("# Ours\n" + RULE)
    ops = signed_in("ops")
    assert "Keep 90 days" in ops.get("/policy").text
    assert "Keep 90 days" not in signed_in("reviewer").get("/modes").text
    assert ops.post("/policy/retention", {"days": "0"}).status_code == 400

    ops.post("/policy/retention", {"days": "90"})

    assert current_setup().policy.retention.days == 90
    assert installation().policy.text.startswith("# Ours\n")
    assert "Keep 90 days" not in ops.get("/policy").text + ops.get("/modes").text
