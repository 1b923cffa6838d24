import pytest

from judge.core.errors import BadInput
from judge.core.policy import Policy
from judge.core.policy.policy_edit import with_value
from judge.core.policy.policy_file import accept_policy, policy_text

RULE = "rules:\n  - name: big\n    when: params.amount > 500\n    verdict: review\n"
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))
MERGE_BOMB = "a0: &a0 {}\n" + "".join(f"a{n}: &a{n} {{<<: *a{n - 1}, <<: *a{n - 1}}}\n" for n in range(1, 40))
TEXT_BOMB = f"a: &a {'x' * 10_000}\nb: [{'*a, ' * 3000}]"


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "rules:\nactions:\n", "{}"])
def test_an_empty_policy_is_the_default(text):
    assert accept_policy(text) == Policy()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n\n"])
def test_a_policy_reads_the_same_however_it_was_saved(encoding, line_end):
    text = RULE + "    reason: 退款\n"

    assert accept_policy(policy_text(text.replace("\n", line_end).encode(encoding))) == accept_policy(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\nrule: []", "line 2: rule: unknown key. Did you mean rules?"),
        ("actions:\n  pay: {risc: high}", "line 2: actions.pay.risc: unknown key. Did you mean risk?"),
        ("actions:\n  pay:\n    risk: extreme", "line 3: actions.pay.risk: expected 'low', 'medium' or 'high'"),
        ("actions:\n  pay: high", "line 2: actions.pay: expected keys with values"),
        (
            "actions:\n  a:\n    thresholds: {zzz: 1}",
            "line 3: actions.a.thresholds.zzz: unknown key. Known keys: escalate",
        ),
        (RULE.replace("review", "block"), "line 4: rules[0].verdict: expected"),
        (RULE.replace("verdict", "verdikt"), "line 4: rules[0].verdikt: unknown key. Did you mean verdict?"),
        (RULE.replace("    verdict: review\n", ""), "line 2: rules[0].verdict: this key is required"),
        (RULE.replace("> 500", "> > 500"), "line 3: rules[0].when: not valid CEL"),
        (RULE.replace("params.", "parms."), "line 3: rules[0].when: unknown variable parms. Did you mean params?"),
        (RULE.replace("> 500", ".startswith('a')"), "line 3: rules[0].when: unknown function startswith"),
        (RULE.replace("params.", "result."), "line 3: rules[0].when: there is no result at before_tool_call"),
        (RULE + RULE[7:], "line 5: rules[1].name: another rule is already named big"),
        (RULE + "rules: []", "line 5: rules: this key appears twice"),
        ("judges:\n  deep: {type: openai, model: m, url: nowhere}", "line 2: judges.deep.url"),
        (
            "judges:\n  deep: {type: openai, model: m, uri: x}",
            "line 2: judges.deep.uri: unknown key. Did you mean url?",
        ),
        ("checks:\n  disabled: [shel]", "line 2: checks.disabled[0]: no check is named shel"),
        ("points:\n  handoff:\n    dimensions:\n      - safty", "line 4: points.handoff.dimensions[0]"),
        ("thresholds: {escalate: 0.9, deny: 0.1}", "line 1: thresholds: escalate must not be above deny"),
        ("sql: {dialect: klingon}", "line 1: sql.dialect: Unknown dialect"),
        ("reviews: {timeout: yes}", "line 1: reviews.timeout"),
        ("reviews:\n  timeout: 2026-13-45", "line 2: reviews.timeout: this value cannot be read"),
        ("rules:\n\t- name: a", "line 2: not valid YAML"),
        ('rules:\n  - name: "a\n    when: b\n', "line 2: not valid YAML"),
        ("rules: []\n---\nrules: []", "line 2: not valid YAML"),
        ("\nrules: \x00", "line 2: not valid YAML"),
        ("rules: !!python/object/apply:print [1]", "line 1: not valid YAML"),
        ("- a", "line 1: the policy: expected keys with values"),
        ("1: a", "line 1"),
        ("a: &a [*a]", "nested too deep"),
        (ALIAS_BOMB, "too many entries"),
        (MERGE_BOMB, "too many entries"),
        (TEXT_BOMB, "too much text"),
    ],
    ids=lambda value: value[:50],
)
def test_a_bad_policy_is_refused_with_its_line_and_key(text, message):
    with pytest.raises(BadInput) as refusal:
        accept_policy(text)

    assert message in str(refusal.value)


def test_anchors_and_merges_work():
    policy = accept_policy("actions:\n  a: &costly {risk: high}\n  b: {<<: *costly, effect: pay}")

    assert (policy.actions["b"].risk, policy.actions["b"].effect) == ("high", "pay")


def test_a_policy_with_a_question_mark_in_a_list_can_be_edited():
    text = "rules: [{name: a, when: 'true', verdict: deny, reason: Why so?}]\n"

    policy = accept_policy(with_value(text, ("retention", "days"), 7))

    assert (policy.rules[0].reason, policy.retention.days) == ("Why so?", 7)
