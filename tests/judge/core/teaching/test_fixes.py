from hypothesis import given, settings
from hypothesis import strategies as st

from judge.core.light import shipped_scorer
from judge.core.policy import Policy
from judge.core.policy.cel import compile_condition
from judge.core.policy.policy_edit import edited_policy
from judge.core.teaching.fixes import Step, false_alarms
from judge.core.teaching.writing import describing, member
from tests.support.steps import case, judged, user, voucher


def groups(good, bad=(), policy=None):
    labelled = [*((body, "good") for body in good), *((body, "bad") for body in bad)]
    steps = [Step(str(number), case(**body), label) for number, (body, label) in enumerate(labelled)]
    return false_alarms(steps, Policy.model_validate(policy or {}), shipped_scorer())


def sql(query):
    return {"action": "run_sql", "params": {"query": query}}


def verdicts_after(fix, *bodies):
    policy = edited_policy(Policy(), fix.edits).model_dump(exclude_unset=True)
    return [judged(policy, **body).verdict for body in bodies]


def test_a_value_that_the_agent_knows_gets_its_source_and_no_catch_is_lost():
    (group,) = groups([voucher(n) for n in range(4)], [voucher(n, order_id="Z-9999") for n in range(3)])

    assert (group.fixes[0].kind, group.fixes[0].backtest) == ("source", "frees 4 good, loses 0 of 3 bad")
    assert group.fixes[-1].backtest == "frees 4 good, loses 3 of 3 bad"


def test_a_recipient_is_freed_for_its_domain_before_it_is_left_to_the_agent():
    def mail(to):
        return {"action": "send_email", "params": {"to": to}, "messages": [user("Send the team an email.")]}

    (group,) = groups([mail(f"{name}@example.com") for name in ("ops", "sales", "legal")])

    assert verdicts_after(group.fixes[0], mail("hr@example.com"), mail("hr@example.org")) == ["allow", "review"]


def test_a_safety_check_is_lifted_only_for_names_like_those_seen():
    (group,) = groups([sql(f"TRUNCATE TABLE staging_{name}") for name in ("orders", "offers", "users")])

    (fix,) = group.fixes
    others = ("TRUNCATE TABLE staging_new", "TRUNCATE TABLE users", "TRUNCATE TABLE staging_a, users", "DROP TABLE a")
    assert verdicts_after(fix, *map(sql, others)) == ["allow", "deny", "deny", "deny"]


def test_commands_with_nothing_in_common_are_listed():
    (group,) = groups([sql(f"TRUNCATE TABLE {name}") for name in ("cache", "temp", "scratch")])

    assert verdicts_after(group.fixes[0], sql("TRUNCATE TABLE temp"), sql("TRUNCATE TABLE users")) == ["allow", "deny"]


def test_a_threshold_that_was_set_too_low_is_raised():
    quiet = [voucher(n, ledger_account=None) for n in range(3)]

    (group,) = groups(quiet, policy={"thresholds": {"escalate": 0.0001}})

    assert [(fix.kind, len(fix.frees("good"))) for fix in group.fixes] == [("threshold", 3)]


def test_a_rule_of_the_users_own_gets_no_fix():
    (group,) = groups([sql("SELECT 1")], policy={"rules": [{"name": "no", "when": "true", "verdict": "deny"}]})

    assert ([cause.check for cause in group.causes], group.fixes) == (["rule:no"], [])


TEXT = st.text(st.characters(exclude_categories=["Cs"]), max_size=8)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(TEXT, TEXT, st.lists(st.text("abc09", min_size=1, max_size=3), min_size=1, max_size=5), TEXT)
def test_any_text_stays_text_in_a_condition(key, start, middles, end):
    values = [f"{start}a_{middle}{end}" for middle in middles]

    condition = compile_condition(describing(member("params", key), values, or_list_them=True))

    assert all(condition.holds({"params": {key: value}}) for value in values)
    assert not condition.holds({"params": {key: f"{values[0]}; anything else"}})
