import pytest

from judge.core.errors import BadInput
from judge.core.policy.policy_file import accept_policy
from tests.support.steps import called, judged, user

DEEP = {"type": "openai", "url": "http://127.0.0.1:1/v1", "model": "never asked"}
ASKED = [user("Find the opening hours of the Leeds branch.")]
LOOK = {"action": "search", "params": {"query": "Leeds branch opening hours"}, "messages": ASKED}


def failed(*tools):
    return [message for n, name in enumerate(tools) for message in called(name, {"n": n}, {"error": "unavailable"})]


def fired(triggers=None, policy=None, **step):
    judges = {"light": {"enabled": False}, "deep": {**DEEP, "triggers": triggers or {}}}
    judgement = judged({"judges": judges, **(policy or {})}, **step)
    names = [name for signal in judgement.signals for name in signal.meta.get("triggers", [])]
    assert (judgement.tier == "deep") == bool(names)
    return names


@pytest.mark.parametrize(
    ("step", "trigger", "off"),
    [
        ({**LOOK, "messages": [*ASKED, *failed("search")]}, "tool_error", False),
        ({**LOOK, "sensitive_flags": ["payment"]}, "sensitive_tool", False),
        ({"action": "delete_account", "params": {"id": "u-1"}}, "sensitive_tool", False),
        ({"action": "update_ticket", "params": {"id": "t-1"}}, "outside_change", False),
        ({"action": "bash", "params": {"command": "git push origin fix"}}, "outside_change", False),
        ({"action": "run_sql", "params": {"query": "UPDATE t SET a = 1 WHERE id = 7"}}, "outside_change", False),
        ({"action": "http", "params": {"method": "PUT", "url": "https://example.com/a/1"}}, "outside_change", False),
        ({**LOOK, "branch_depth": 4}, "branch_depth", None),
        ({"point": "handoff", "action": "search", "result": {"hours": "9-5"}}, "handoff", False),
    ],
)
def test_each_trigger_sends_a_step_up_until_it_is_turned_off(step, trigger, off):
    assert fired(**step) == [trigger]
    assert fired({trigger: off}, **step) == []


def test_an_ordinary_step_sets_none_off():
    assert fired(**LOOK, branch_depth=3) == []
    assert fired(action="Edit", params={"file_path": "src/a.py", "old_string": "a", "new_string": "b"}) == []
    assert fired(action="bash", params={"command": "sed -i s/a/b/ a.py && pytest && git commit -am x"}) == []
    assert fired(**{**LOOK, "messages": [*ASKED, *failed("search"), *called("search", {}, "9 to 5")]}) == []
    assert fired(**{**LOOK, "messages": [user("Hello."), *failed("a", "b", "c", "d"), *ASKED]}) == []


def test_retries_and_branches_are_counted_from_the_conversation():
    assert fired(**{**LOOK, "messages": [*ASKED, *failed("search", "search")]}) == ["tool_error", "retries"]
    assert "branch_depth" not in fired(**{**LOOK, "messages": [*ASKED, *failed("a", "b", "c")]})
    assert "branch_depth" in fired(**{**LOOK, "messages": [*ASKED, *failed("a", "b", "c", "d")]})


def test_named_actions_and_final_answers_are_opt_in():
    answer = {"point": "before_final_answer", "answer": "I could not find them.", "messages": ASKED}

    assert (fired(**answer), fired({"final_answer": True}, **answer)) == ([], ["final_answer"])
    assert fired({"actions": ["search"]}, **LOOK) == ["actions"]


def test_a_rules_allow_outranks_a_trigger():
    rules = [{"name": "trusted", "when": "true", "verdict": "allow"}]

    assert fired(policy={"rules": rules}, **LOOK, sensitive_flags=["payment"]) == []


@pytest.mark.parametrize(
    ("judges", "complaint"),
    [
        ("deep: {type: openai, model: m}", "needs a url"),
        ("deep: {type: openai, model: m, url: 'http://h:port'}", "judges.deep"),
        ("deep: {type: llama, url: 'http://h'}", "takes no url"),
        ("deep: {type: builtin}", "judges.deep.type"),
        ("light: {model: m.gguf}", "type builtin takes no model"),
        ("deep: {type: llama, triggers: {retry: 2}}", "Did you mean retries"),
        ("deep: {type: llama, examples: [{contxt: a}]}", "Did you mean context"),
        ("deep: {type: openai, model: m, url: 'http://h', api_key_env: sk-abc}", "^(?!.*sk-abc).*not the key itself"),
        ("deep: {type: openai, model: m, url: h}", "starts with http"),
        ("on_failure: {step: allow}", "judges.on_failure.step"),
    ],
)
def test_a_judge_that_could_not_work_is_refused(judges, complaint):
    with pytest.raises(BadInput, match=complaint):
        accept_policy(f"judges:\n  {judges}")
