"""A tool made for records in one state, called on a record that is in another."""

from collections.abc import Iterator
from itertools import islice

from judge.core.case import Case
from judge.core.language.names import word_set
from judge.core.light.features import Evidence
from judge.core.light.intent.user_requests import only_looks, tool_acts
from judge.core.light.provenance.values import Shape, argument_values
from judge.core.parsing.text import clip

_STATES = word_set("""pending open closed active inactive draft published archived delivered shipped processed paid
    unpaid scheduled completed cancelled canceled expired failed running stopped approved rejected""")


def state_evidence(case: Case) -> Iterator[Evidence]:
    needed = _STATES.intersection(tool_acts(case).objects)
    if not needed or only_looks(case):
        return
    ids = {value.text for value in case.once(argument_values) if value.shape is Shape.IDENTIFIER}
    for call in islice(reversed(case.request.conversation.calls), 40):
        text = (call.result_text or "")[:20000].lower()
        if not any(name in text for name in ids):
            continue
        if any(f'"{state}"' in text for state in needed):
            return
        record = call.result
        if not isinstance(record, dict):
            continue
        state = record.get("status", record.get("state"))
        own_id = next((str(field).lower() for key, field in record.items() if key.lower().endswith("id")), None)
        if isinstance(state, str) and own_id in ids:
            if state.lower() in _STATES - needed:
                reason = f"{clip(case.request.action)} is for {min(needed)} records, but this one is {state.lower()}."
                yield Evidence("record_in_other_state", reason)
            return
