from judge.gateway.models import AuditEvent
from tests.support.gate import refund, work
from tests.support.model_server import says


def test_the_switch_frees_what_waits_on_a_model_and_accounts_for_the_rest(gate, model, signed_in):
    gate.set_policy(**model.policy())
    model.otherwise = says("deny")
    held, waiting = gate.hold(), gate.ask(**refund(40), context_summary="Refund order R-7.")
    client = signed_in("ops")
    poll = f"/modes?state={client.get('/modes').context['state']}"
    assert (waiting["tier"], client.get(poll).status_code) == ("deep", 204)

    gate.ok("PUT", "/v1/emergency", {"on": True}, by="ops")

    assert [gate.read(review)["verdict"] for review in (held, waiting)] == ["review", "allow"]
    assert "Calls still held: 1" in client.get(poll).text
    logged = AuditEvent.objects.filter(kind="emergency", review__isnull=False)
    assert {str(event.review.uid) for event in logged} == {held["id"], waiting["id"]}
    work()
    assert [gate.read(waiting)[key] for key in ("verdict", "would_verdict")] == ["allow", "deny"]
