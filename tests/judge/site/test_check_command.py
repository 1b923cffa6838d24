import json

import pytest
from click.testing import CliRunner

from judge.site.cli import main
from tests.support.gate import refund

FINE = {"action": "get_order", "params": {"note": "退款 \u2028 ok"}}
DENIED = {"action": "run_sql", "params": {"query": "DROP TABLE people"}}
LINES = "".join(json.dumps(request, ensure_ascii=False) + "\n" for request in (FINE, DENIED, FINE))


@pytest.fixture
def check(tmp_path):
    def run(content, policy=None):
        requests, policy_file = tmp_path / "requests", tmp_path / "policy.yaml"
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        requests.write_bytes(content if isinstance(content, bytes) else content.encode())
        policy_file.write_text(policy or "")
        result = CliRunner().invoke(
            main, ["check", str(requests), "--policy", str(policy_file)], catch_exceptions=False
        )
        result.replies = [json.loads(line) for line in result.stdout.splitlines()]
        result.verdicts = [reply.get("verdict") or reply["error"]["line"] for reply in result.replies]
        return result

    return run


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        LINES.encode("utf-8-sig"),
        LINES.encode("utf-16"),
        LINES.encode("utf-16-be"),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n \n" + LINES.replace("\n", "\n\n\t\n"),
        LINES.replace("\n", "\n\ufeff"),
        json.dumps([FINE, DENIED, FINE]),
        json.dumps([FINE, DENIED, FINE], indent=2).replace("\n", "\r\n").encode("utf-16"),
        "\n".join(json.dumps(request, indent=2) for request in (FINE, DENIED, FINE)),
    ],
    ids=range(12),
)
def test_a_file_reads_the_same_however_it_was_saved(check, content):
    result = check(content)

    assert (result.verdicts, result.exit_code) == (["allow", "deny", "allow"], 1)


def test_all_allowed_exits_with_0(check):
    assert check([FINE]).exit_code == 0


@pytest.mark.parametrize("bad", [b'{"action": ', b"{", b"[1]", b"words", b'{"acton": "a"}', b'{"action": "\xe9"}'])
def test_a_bad_line_gets_an_error_with_its_number_and_the_rest_go_on(check, bad):
    good = json.dumps(FINE).encode()

    assert check(b"\n".join([good, b"", bad, good])).verdicts == ["allow", 3, "allow"]
    first = check(b"\n".join([bad, good]))
    assert (first.verdicts, first.exit_code) == ([1, "allow"], 2)


def test_an_array_reports_bad_items_by_line(check):
    good = json.dumps(FINE)

    assert check(f"[\n{good},\n5,\n{good}\n]").verdicts == ["allow", 3, "allow"]


@pytest.mark.parametrize("rest", [',\n{"action": "a', ",\n {oops}\n]", '\n{"action": "a"}\n]', ",\n", "\n", "\n] oops"])
def test_a_broken_array_is_refused_with_its_position(check, rest):
    result = check(f"[\n{json.dumps(FINE)}{rest}")

    assert (result.exit_code, result.replies) == (2, [])
    assert "Broken JSON at line 3, column" in result.stderr


@pytest.mark.parametrize("content", ["", "\n\n", "[]"])
def test_a_file_with_no_requests_is_not_a_success(check, content):
    result = check(content)

    assert result.exit_code == 2
    assert "no requests" in result.stderr


def test_every_rule_counts_as_enforced(check):
    policy = "rules:\n- {name: big, when: params.amount > 500, verdict: review, mode: shadow}"

    (reply,) = check([refund()], policy).replies

    assert (reply["verdict"], reply["decision"], reply["status"]) == ("review", "ask_human", "pending")


def test_a_bad_policy_stops_the_command_before_any_verdict(check):
    result = check([FINE], "rules: []\nrulez: []")

    assert (result.exit_code, result.replies) == (2, [])
    assert "policy.yaml: line 2: rulez: unknown key" in result.stderr


def test_lines_of_one_run_share_their_context_and_their_retries(check):
    opening = {"action": "get_order", "run_id": "a", "context_summary": "The user asks where order R-7 is."}

    replies = check([opening, *[refund(5, run_id="a")] * 4, refund(5, run_id="b")]).replies

    assert [reply["decision"] for reply in replies] == ["continue", "retry", "retry", "retry", "switch", "continue"]


def test_the_deep_judge_is_asked_in_line(check, model):
    model.will_say("deny", reason="Out of policy.")

    (reply,) = check([refund(5, context_summary="Refund order R-7.")], json.dumps(model.policy())).replies

    assert (reply["verdict"], reply["tier"], reply["reason"]) == ("deny", "deep", "Out of policy.")
