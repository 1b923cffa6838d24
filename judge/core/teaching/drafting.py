"""A rule or a quota, written from a form and tried on past steps."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from judge.core.case import Case
from judge.core.errors import BadInput
from judge.core.language.numbers import as_number
from judge.core.memory import WithCharges
from judge.core.parsing.fields import choice
from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.policy_edit import Edit, edited_policy
from judge.core.policy.quotas import Tally, quota_signals
from judge.core.policy.rules import rule_signals
from judge.core.signals import Kind
from judge.core.teaching.fields import Field
from judge.core.teaching.fixes import Step
from judge.core.teaching.writing import literal, member, unused_name
from judge.core.vocabulary import Mode, Point, Verdict

ROWS = 3
COMPARISONS = {
    "is more than": "{} > {}",
    "is less than": "{} < {}",
    "is": "{} == {}",
    "is not": "{} != {}",
    "contains": "{}.contains({})",
    "does not contain": "!{}.contains({})",
    "ends with": "{}.endsWith({})",
    "does not end with": "!{}.endsWith({})",
}


@dataclass
class Backtest:
    """Each counter is by label."""

    steps: Counter[str] = field(default_factory=Counter)
    stopped: Counter[str] = field(default_factory=Counter)
    stopped_ids: set[str] = field(default_factory=set)
    unevaluable: int = 0
    first_problem: str = ""

    def __str__(self) -> str:
        names = {"bad": "bad", "good": "good", "": "unlabelled"}
        counts = [f"{self.stopped[label]} of {self.steps[label]} {name}" for label, name in names.items()]
        return f"stops {', '.join(counts)}"


def drafted(form: Mapping[str, str], seed: Case, fields: Mapping[str, Field]) -> Edit:
    """The form's rule or quota, in shadow."""
    request, kind = seed.request, choice(form.get("kind"), "kind", ("rule", "quota"))
    tests = [f"action == {literal(request.action)}"] if request.action else []
    tests += [_test(form, row, fields) for row in range(ROWS) if form.get(f"field{row}")]
    if kind == "rule" and form.get("first"):
        tests.append(_without_look_up(form["first"], form.get("same", "")))
    taken = [each.name for each in (seed.policy.rules if kind == "rule" else seed.policy.quotas)]
    name = unused_name(form.get("name") or f"{request.name}-{kind}", taken)
    entry: dict[str, Any] = {"name": name, "when": " && ".join(tests) or "true"}
    if kind == "quota":
        entry |= {key: _field(form[key], fields).expression for key in ("per", "sum") if form.get(key)}
        entry |= {"max": _number(form.get("max", ""), "The limit"), "window": form.get("window", "").strip()}
    if request.point is not Point.BEFORE_TOOL_CALL:
        entry["point"] = request.point.value
    entry["verdict"] = choice(form.get("verdict"), "verdict", (Verdict.REVIEW, Verdict.DENY))
    entry["mode"] = Mode.SHADOW.value
    if reason := clip(form.get("reason", ""), 300):
        entry["reason"] = reason
    return Edit((f"{kind}s",), entry, "append")


def backtest(edit: Edit, policy: Policy, steps: Sequence[Step]) -> Backtest:
    """What the new rule or quota alone makes of the steps, which come oldest first."""
    try:
        alone = edited_policy(policy.model_copy(update={"rules": [], "quotas": []}), [edit])
    except ValidationError as error:
        details = error.errors()[0]
        raise BadInput(f"{details['loc'][-1]}: {details['msg'].removeprefix('Value error, ')}.") from None
    result, tally = Backtest(), Tally()
    for step in steps:
        case = replace(step.case, policy=alone, memory=WithCharges(step.case.memory, tally.used))
        signal = next(iter([*rule_signals(case), *quota_signals(case)]), None)
        result.steps[step.label] += 1
        if signal and signal.kind is not Kind.PASS:
            result.stopped[step.label] += 1
            result.stopped_ids.add(step.id)
        if signal and signal.kind in (Kind.DOUBT, Kind.ERROR):
            result.unevaluable += 1
            result.first_problem = result.first_problem or signal.reason
        if signal and signal.kind is not Kind.RULE_DENY:
            tally.add(case)
    return result


def _field(expression: str, fields: Mapping[str, Field]) -> Field:
    if expression not in fields:
        raise BadInput(f"No recent step has {clip(expression)}. Choose another field.")
    return fields[expression]


def _test(form: Mapping[str, str], row: int, fields: Mapping[str, Field]) -> str:
    tested = _field(form[f"field{row}"], fields)
    comparison = choice(form.get(f"comparison{row}"), "comparison", COMPARISONS)
    if other := form.get(f"other{row}"):
        against = _field(other, fields).expression
    else:
        against = literal(_typed(form.get(f"value{row}", "").strip(), tested, comparison))
    is_of_text = "With(" in COMPARISONS[comparison] and not isinstance(tested.example, str)
    test = COMPARISONS[comparison].format(f"string({tested.expression})" if is_of_text else tested.expression, against)
    return f"has({tested.expression}) && {test}" if tested.is_optional else test


def _typed(text: str, tested: Field, comparison: str) -> str | float | bool:
    if not text:
        raise BadInput(f"Give a value for {tested.title}, or choose a field to compare it with.")
    if isinstance(tested.example, bool):
        return choice(text.lower(), tested.title, ("true", "false")) == "true"
    is_an_amount = comparison.endswith("than") and as_number(tested.example) is not None
    if is_an_amount or (tested.is_number and comparison.startswith("is")):
        return _number(text, f"The value for {tested.title}")
    is_quoted = len(text) > 2 and text[0] in "\"'“‘" and text[-1] in "\"'”’"
    return text[1:-1] if is_quoted else text


def _number(text: str, what: str) -> float:
    if (number := as_number(text)) is None or abs(number) > 1e15:
        raise BadInput(f"{what} must be a number, such as 200.")
    return int(number) if number.is_integer() else number


def _without_look_up(tool: str, argument: str) -> str:
    same = f" && {member('c.params', argument)} == {member('params', argument)}" if argument else ""
    return f"!calls.exists(c, c.action == {literal(tool)} && c.ok{same})"
