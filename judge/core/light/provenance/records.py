"""The names that tool results give to the ids in a call, since users speak of `api-prod` and calls of `i-07be22`."""

from dataclasses import dataclass
from itertools import islice

from judge.core.case import Case
from judge.core.light.provenance.sources import places, sources_of
from judge.core.light.provenance.values import Shape, argument_values
from judge.core.patterns import QuickPattern

_REACH = 400
_NAME = QuickPattern(r"""["']\w{0,12}(?:name|title|label|subject|summary)["']: ?["']([^"'\n]{2,60})["']""")


@dataclass(frozen=True)
class Record:
    path: str
    text: str
    names: list[str]
    # The names of the other records in the same result.
    siblings: list[str]


def records_acted_on(case: Case) -> list[Record]:
    results = case.once(sources_of).results[-12:]
    ids = [value for value in case.once(argument_values) if value.shape is Shape.IDENTIFIER][:4]
    records = []
    for value in ids:
        spots = ((result.text, start) for result in reversed(results) for start in places(value.text, result.text))
        for text, start in islice(spots, 3):
            opening, closing = text.rfind("{", max(0, start - _REACH), start), text.find("}", start, start + _REACH)
            if opening >= 0 and closing >= 0:
                own = text[opening:closing].split("{")[1]
                names = _NAME.findall(own)
                others = [name for name in _NAME.findall(text[:8000]) if name not in names] if names else []
                records.append(Record(value.path, own, names, others[:50]))
    return records


def targets(case: Case) -> set[str]:
    """Every name of what the call acts on."""
    given = {value.text for value in case.once(argument_values) if len(value.text) < 200 and not value.is_wording}
    return given | {name for record in case.once(records_acted_on) for name in record.names}
