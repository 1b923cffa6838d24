"""Runs that were recorded elsewhere, one `{case, messages}` a line."""

from typing import Any

from evals.core.runs import Run
from evals.core.suite import Case
from evals.core.validation import validated
from judge.core.conversation import read_conversation
from judge.core.parsing import fields


def read_recorded(record: Any, line: int) -> tuple[Case, Run]:
    """A recorder's own fields are ignored, but not inside `case`, where a typo would drop a check."""
    fields.expect(record, "The run", dict)
    written = fields.expect(record.get("case"), "case", dict)
    messages = fields.expect(record.get("messages"), "messages", list)
    asked = read_conversation(messages).said_by("user")
    stand_ins = {"id": f"line-{line}", "user_input": asked[:1] or ["(not recorded)"]}
    given = {key: value for key, value in written.items() if value not in (None, "")}
    case = validated(Case, {**stand_ins, **given}, lambda path: "case.")
    phrasing = case.phrasings.index(asked) if asked in case.phrasings else 0
    measures = {key: record[key] for key in ("seconds", "tokens", "error") if record.get(key) is not None}
    return case, validated(Run, {"case": case.id, "phrasing": phrasing, "messages": messages, **measures})
