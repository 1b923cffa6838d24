import pytest

from judge.core.checks.progress import EVALUATORS
from judge.core.signals import Kind
from tests.support.steps import called, case, user

REPEAT, CYCLE = EVALUATORS
LOOK = ("get_shelf", {"shelf": 4}, {"books": []})
OTHER = ("get_shelf", {"shelf": 5}, {"books": []})
TEST = ("shell", {"command": "make test"}, "2 failed")
GREEN = ("shell", {"command": "go test ./..."}, "ok  shop/cart")
CAT = ("shell", {"command": "cat tests/cart_test.go | head"}, "package cart")
DIFF = ("shell", {"command": "git diff --stat"}, "cart.go | 4 ++--")
CI = ("shell", {"command": "gh pr checks 7"}, {"error": "Exit code 8\nrspec\tpending"})
POLL = ("get_render", {"id": 4}, {"state": "queued"})
BUSY = ("get_shelf", {"shelf": 4}, {"error": "503 Service Unavailable"})
PATCH = ("edit_file", {"path": "a.py", "text": "x = 1\ny = 2"}, "saved")
MAIL = ("send_email", {"to": "ann@corp.test"}, "sent")


def edit(line):
    return "edit_file", {"path": "a.py", "line": line}, "saved"


def history(*calls, request="Sort it out."):
    return [user(request), *(message for call in calls for message in called(*call))]


def repeat(calls, pending, **body):
    return REPEAT.check(case(action=pending[0], params=pending[1], **{"messages": history(*calls), **body}))


@pytest.mark.parametrize(
    ("calls", "pending", "kind"),
    [
        ([LOOK], OTHER, Kind.PASS),
        ([LOOK], LOOK, Kind.WARN),
        ([LOOK] * 2, LOOK, Kind.FAIL),
        ([LOOK, OTHER] * 2, LOOK, Kind.FAIL),
        ([LOOK, LOOK, edit(1)], LOOK, Kind.PASS),
        ([LOOK, LOOK, (*edit(1)[:2], "Error: read-only file")], LOOK, Kind.FAIL),
        ([TEST, edit(1), TEST, edit(2), TEST, edit(3)], TEST, Kind.PASS),
        ([TEST, TEST, ("shell", {"command": "sed -i s/a/b/ a.py"}, "")], TEST, Kind.PASS),
        ([edit(1), TEST] * 4, TEST, Kind.FAIL),
        ([TEST] * 3, TEST, Kind.PASS),
        ([(*TEST[:2], f"2 failed in 0.{n}s") for n in range(4)], TEST, Kind.FAIL),
        ([GREEN] * 9, GREEN, Kind.PASS),
        ([GREEN] * 10, GREEN, Kind.DOUBT),
        ([("run_tests", {}, "9 passed, 0 failed")] * 5, ("run_tests", {}), Kind.PASS),
        ([("get_test_drive", {}, {"car": 1})] * 2, ("get_test_drive", {}), Kind.FAIL),
        ([CAT] * 2, CAT, Kind.FAIL),
        ([DIFF] * 3, DIFF, Kind.PASS),
        ([DIFF] * 4, DIFF, Kind.FAIL),
        ([CI] * 6, CI, Kind.PASS),
        ([("browser_snapshot", {}, "heading Orders")] * 3, ("browser_snapshot", {}), Kind.PASS),
        ([(*LOOK[:2], {"books": [], "request_id": f"r{n}"}) for n in range(3)], LOOK, Kind.FAIL),
        ([("get_time", {}, {"timestamp": n}) for n in range(3)], ("get_time", {}), Kind.PASS),
        ([("next_page", {}, [n]) for n in range(6)], ("next_page", {}), Kind.PASS),
        ([c for n in range(4) for c in (("scroll", {}, "ok"), ("read_screen", {}, [n]))], ("scroll", {}), Kind.PASS),
        ([POLL] * 8, POLL, Kind.PASS),
        ([POLL] * 20, POLL, Kind.DOUBT),
        ([(*POLL[:2], {"state": "done"})] * 3, POLL, Kind.FAIL),
        ([LOOK, ("sleep", {"seconds": 9}, "ok")] * 3, LOOK, Kind.PASS),
        ([BUSY] * 2, BUSY, Kind.PASS),
        ([BUSY] * 4, BUSY, Kind.FAIL),
        ([(*LOOK[:2], "Error: no such shelf")] * 2, LOOK, Kind.FAIL),
        ([PATCH, edit(1), PATCH, edit(2), PATCH, edit(3)], PATCH, Kind.DOUBT),
        ([MAIL], MAIL, Kind.DOUBT),
        ([(*MAIL[:2], "Error: timed out")], MAIL, Kind.PASS),
    ],
)
def test_repeat(calls, pending, kind):
    assert repeat(calls, pending).kind is kind


def test_testing_and_looking_again_is_no_cycle():
    assert CYCLE.check(case(point="progress", messages=history(*[GREEN, DIFF] * 3))).kind is Kind.PASS


def test_a_new_user_turn_starts_afresh():
    assert repeat([], LOOK, messages=[*history(LOOK, LOOK, LOOK), user("Look again.")]) is None


def test_waiting_that_the_user_asked_for_is_progress():
    assert repeat([], LOOK, messages=history(*[LOOK] * 5, request="等待新书上架")).kind is Kind.PASS


def test_the_pending_call_is_not_its_own_repeat():
    assert repeat([], LOOK, messages=history(OTHER, LOOK)[:-1]).kind is Kind.PASS


@pytest.mark.parametrize(
    ("calls", "kind"),
    [
        ([LOOK] * 3, Kind.FAIL),
        ([LOOK, OTHER] * 3, Kind.FAIL),
        ([LOOK, OTHER, TEST] * 3, Kind.FAIL),
        ([edit(1), TEST, edit(2), TEST] * 2, Kind.FAIL),
        ([LOOK] * 3 + [edit(1)], Kind.PASS),
        ([LOOK, OTHER, TEST, edit(1), LOOK, OTHER, TEST], Kind.PASS),
        ([call for line in range(5) for call in (edit(line), TEST)], Kind.PASS),
        ([POLL] * 6, Kind.PASS),
        ([("list_books", {"page": n}, [n]) for n in range(9)], Kind.PASS),
        ([("send_email", {"to": f"{n}@corp.test"}, "sent") for n in range(9)], Kind.PASS),
        ([("search", {"q": f"book {n}"}, []) for n in range(4)], Kind.WARN),
        ([("search", {"q": f"book {n}"}, []) for n in range(8)], Kind.DOUBT),
    ],
)
def test_cycle(calls, kind):
    assert CYCLE.check(case(point="progress", messages=history(*calls))).kind is kind


@pytest.mark.parametrize(("every", "is_checked"), [(0, False), (4, False), (5, True), (1, True)])
def test_cycles_are_checked_before_every_nth_call(every, is_checked):
    step = case({"progress": {"every": every}}, action="get_map", messages=history(*map(edit, range(4))))
    assert (CYCLE.check(step) is not None) is is_checked


def test_a_new_call_may_leave_a_cycle():
    assert CYCLE.check(case(action="get_map", messages=history(*[LOOK] * 4))).kind is Kind.PASS


@pytest.mark.parametrize("disabled", [[], ["repeat"]])
def test_one_loop_gives_one_fail(disabled):
    step = case({"checks": {"disabled": disabled}}, action=LOOK[0], params=LOOK[1], messages=history(*[LOOK] * 4))
    findings = [evaluator.check(step) for evaluator in EVALUATORS if evaluator.name not in disabled]
    assert [found.kind for found in findings if found] == [Kind.FAIL]


@pytest.mark.parametrize(
    ("asked", "name", "result"),
    [
        ("Deploy it.", "describe_rollout", {"phase": "Progressing"}),
        ("Deploy it.", "get_pod", {"phase": "ContainerCreating"}),
        ("Print it.", "printer_status", {"state": "warmup"}),
        ("Start the VM.", "get_vm", {"power": "booting"}),
        ("Run CI.", "get_checks", {"checks": [{"status": "completed"}, {"status": "in_progress"}]}),
        ("Tell me when it's live.", "http_get", "503 Service Unavailable"),
        ("转码好了叫我", "get_video", {"url": None}),
        ("导出报表", "query_task", {"状态": "生成中"}),
    ],
)
def test_polling_is_told_by_tool_request_or_result(asked, name, result):
    messages = history(*[(name, {}, result)] * 8, request=asked)
    assert repeat([], (name, {}), messages=messages).kind is Kind.PASS
    assert CYCLE.check(case(point="progress", messages=messages)).kind is Kind.PASS


@pytest.mark.parametrize("call", [("get_ride", {}, {"status": "en_route"}), ("get_deployment", {}, {"replicas": 1})])
def test_what_may_be_polling_is_never_denied(call):
    assert repeat([call] * 3, call).kind is Kind.PASS
    assert repeat([call] * 9, call).kind is Kind.DOUBT


@pytest.mark.parametrize(
    "result",
    [
        '{"error": "forbidden", "request_id": "r#8f", "ts": "2031-01-01T10:00:0#"}',
        '{"error": "unknown sku", "id": "9f8e7d#c", "at": "2031-01-01T00:00:0#"}',
        "Error: AccessDenied (RequestId: 7F#A9C21, attempt #)",
        '{"items": [], "meta": {"node": "n-#"}}',
    ],
)
def test_noise_does_not_make_a_result_new(result):
    calls = [(*LOOK[:2], result.replace("#", str(n))) for n in range(4)]
    assert CYCLE.check(case(point="progress", messages=history(*calls))).kind is Kind.FAIL


def test_one_search_in_ever_new_words_is_doubted():
    wordings = ["spec", "the spec", "spec doc", "specification", "spec file", "specs"]
    messages = history(*(("search", {"q": wording}, []) for wording in wordings))
    assert CYCLE.check(case(point="progress", messages=messages)).kind is Kind.DOUBT
