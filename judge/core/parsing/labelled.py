"""Steps with a label, as training, testing and calibration read them from a file."""

import hashlib
from dataclasses import dataclass

from judge.core.errors import BadInput
from judge.core.parsing import fields
from judge.core.parsing.files import unzipped
from judge.core.parsing.json_records import read_records
from judge.core.parsing.strict_json import canonical
from judge.core.request import Request, read_request


@dataclass(frozen=True)
class LabelledStep:
    name: str
    request: Request
    bad: bool
    group: str


def read_labelled(data: bytes) -> list[LabelledStep]:
    """JSON Lines of {label, request}, plain or gzipped. A row without a group is a group of its own."""
    steps = []
    for record in read_records(unzipped(data)):
        try:
            row = fields.expect(record.load(), "The row", dict)
            label = fields.choice(row.get("label"), "label", ("good", "bad"))
            request = read_request(fields.expect(row.get("request"), "request", dict))
            group, name = fields.optional(row, "group", str, int), row.get("id")
        except BadInput as error:
            raise BadInput(f"line {record.line}: {error}", code=error.code) from None
        if group is None:
            group = hashlib.sha256(canonical(request.body).encode()).hexdigest()
        steps.append(
            LabelledStep(f"line {record.line}" if name is None else str(name), request, label == "bad", str(group))
        )
    return steps
