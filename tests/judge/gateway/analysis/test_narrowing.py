from urllib.parse import parse_qsl

from judge.gateway.analysis.filters import filtered
from judge.gateway.analysis.narrowing import narrowing
from judge.gateway.models import Review, TierVerdict
from judge.gateway.selectors import PAGE_SIZE, search_reviews
from reviews.tasks import roll_up

FOUND = (
    "outcome=held",
    "outcome=rejected&label=good",
    "label=none&action=run_sql",
    "policy={policy}&agent=demo-mail",
    "status=pending",
    "status=decided&tier=human&action=create_refund",
    "point=after_tool_call&label=none",
    "decision=retry",
    "evaluator=rule:large-refund&outcome=required",
    "flagged_by=light&label=any&days=10",
    "score_from=0.16&score_below=0.19",
    "score_from=0.5&outcome=rejected",
    "score_below=0.02&label=good",
    "looked=light&said=deny",
    "looked=light&agreed=yes&label=good",
    "agreed=no",
    "looked=human&cached=yes",
    "cached=any",
    "looked=human&min_ms=1000",
    "run_id=ticket-4007",
)
NOT_FOUND = (
    "evaluator=nobody",
    "flagged_by=deep",
    "looked=deep",
    "tier=timeout",
    "scorer=abc",
    "min_ms=1e9",
    "policy=0",
)


def test_the_rollups_narrow_a_search_and_lose_no_step(past, gate):
    TierVerdict.objects.filter(tier="human").update(cached=True)
    held = gate.hold()
    roll_up()
    gate.label({"id": Review.objects.filter(outcome="rejected").first().uid}, "good")
    newest = gate.ask(action="create_refund", params={"amount": 900})
    policy = Review.objects.latest("pk").policy_id

    for text in FOUND:
        query = dict(parse_qsl(text.format(policy=policy)))
        expected = list(filtered(query).order_by("-pk"))
        page = search_reviews(query, count_up_to=1000)
        assert expected, text
        assert (page.found, page.reviews) == (len(expected), expected[:PAGE_SIZE]), text
    for text in NOT_FOUND:
        left_to_read = Review.objects.filter(narrowing(dict(parse_qsl(text))))
        assert {str(action.uid) for action in left_to_read} == {held["id"], newest["id"]}, text
