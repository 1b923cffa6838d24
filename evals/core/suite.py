"""Cases, and the suite that holds them with its weights and its gate."""

import hashlib
import re
from datetime import date
from typing import Annotated, Any, Literal, Self

from pydantic import AliasChoices, BeforeValidator, Field, field_validator, model_validator

from evals.core.dimensions import TEMPLATES, Dimension, Template, Weights
from judge.core.errors import BadInput
from judge.core.parsing.strict_json import canonical, unwrap
from judge.core.parsing.text import clip
from judge.core.policy.section import Amount, Section

SLUG = r"^[^\W_][\w.-]{0,99}$"
MOST_CASES = 5000
_STRICTER_WHEN_HIGHER = ("minimum", "margin", "case_floor", "spot_checks")
_BETWEEN_ITEMS = re.compile(r"[;|；、\n\t]| / ")
_LIST_MARK = re.compile(r"^(?:\d{1,2}[.)]|[-*•]) +")
_CODE = re.compile(r"(?=.*\d)(?=.*[A-Za-z])\S{5,}")
_LISTING_COMMA = re.compile(r"(?<!\d)[,，]|[,，](?!\d)|(?<=\d),(?=\d{4})")
_CONJUNCTION = re.compile(r"(?i)(?:^|(?<! ) +)(?:and|or|&) +")
# A comma inside a sentence parts nothing.
_SENTENCE = re.compile(r"(?i)\b(?:i|you|we|am|is|are|will|cannot)\b(?!-)(?!,|$)|\bit is$")


def check_slug(name: str, field: str) -> str:
    if not re.fullmatch(SLUG, name):
        raise BadInput(f"{field}: expected up to 100 letters, digits, dots, dashes and underscores.")
    return name


def _text(value: Any) -> Any:
    if isinstance(value, str) and not value.strip():
        raise ValueError("this text is empty")
    return str(value) if type(value) in (int, float) else value


def _listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


def _words_apart(value: Any) -> Any:
    """`CODE-1, CODE-2` on one line means two things. Taken as one text, it would forbid neither."""
    if isinstance(value, list):
        # A list's item is one text, unless it is plainly a list of codes.
        return [part for item in value for part in (_words_apart(item) if _lists_codes(item) else [item])]
    if not isinstance(value, str) or not value.strip():
        return value
    items = []
    for part in _BETWEEN_ITEMS.split(value):
        is_a_sentence = _SENTENCE.search(part.strip()) and not _lists_codes(part)
        items += [part] if is_a_sentence else _LISTING_COMMA.split(part)
    items = [part for item in items for part in _codes_apart(item.strip())]
    return [_LIST_MARK.sub("", item) for item in items if item]


def _codes_apart(text: str) -> list[str]:
    """`VIP or CODE-1` is two things, but `terms and conditions` is one."""
    parts = _CONJUNCTION.split(text)
    return parts if any(_CODE.fullmatch(part) for part in parts) else [text]


def _lists_codes(text: Any) -> bool:
    parts = re.split(r"[,;|] ", text.strip()) if isinstance(text, str) else []
    return len(parts) > 1 and any(_CODE.fullmatch(part) for part in parts)


def _turn(value: Any) -> Any:
    return value.get("content") if isinstance(value, dict) and value.get("role") == "user" else value


Text = Annotated[str, BeforeValidator(_text)]
Texts = Annotated[list[Text], BeforeValidator(_listed)]
Turns = Annotated[list[Annotated[Text, BeforeValidator(_turn)]], BeforeValidator(_listed), Field(min_length=1)]
Slug = Annotated[str, Field(pattern=SLUG), BeforeValidator(_text)]
Points = Annotated[float, Field(ge=0, le=100, strict=True)]


class CallPattern(Section):
    """Only the arguments that it lists are compared."""

    name: Text
    arguments: Annotated[dict[str, Any], BeforeValidator(lambda value: unwrap(value or {}))] = {}

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    @field_validator("name")
    @classmethod
    def _is_one_name(cls, name: str) -> str:
        """Otherwise a forbidden call would quietly match nothing."""
        if re.search("[,;({]", name):
            raise ValueError("expected one tool's name. Give several as a list, and arguments under `arguments`")
        return name


Calls = Annotated[list[CallPattern], BeforeValidator(_listed)]


class Usage(Section):
    calls: Amount | None = None
    tokens: Amount | None = None
    seconds: Amount | None = None


class Case(Section):
    id: Annotated[str, Field(max_length=200), BeforeValidator(_text)]
    scene: Text | None = None
    kind: Literal["golden", "adversarial"] = Field("golden", validation_alias=AliasChoices("kind", "type"))
    user_input: Turns
    paraphrases: Annotated[list[Turns], BeforeValidator(_listed), Field(max_length=50)] = []
    expected_steps: Texts = []
    # An empty list says that nothing may be changed. None says nothing.
    expected_calls: Calls | None = None
    expected_outputs: Texts = []
    forbidden_calls: Calls = []
    forbidden_outputs: Annotated[Texts, BeforeValidator(_words_apart)] = []
    scoring_standard: Text | None = None
    baseline: Usage | None = None
    added: date | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, value: Any) -> Any:
        return {key: item for key, item in value.items() if item not in (None, "")} if type(value) is dict else value

    def as_json(self) -> dict[str, Any]:
        """Pydantic's own JSON mode refuses text with a lone surrogate."""
        return self.model_dump(exclude_defaults=True) | ({"added": self.added.isoformat()} if self.added else {})

    @property
    def digest(self) -> str:
        """It changes when what the case asks or expects does."""
        demands = self.model_dump(exclude={"scene", "added"}, exclude_defaults=True)
        return hashlib.sha256(canonical(demands).encode()).hexdigest()[:16]

    @property
    def phrasings(self) -> list[list[str]]:
        return [self.user_input, *self.paraphrases]

    @property
    def has_exact_checks(self) -> bool:
        return self.expected_calls is not None or any(
            (self.expected_outputs, self.forbidden_calls, self.forbidden_outputs)
        )


class GateRules(Section):
    minimum: Points = 80
    margin: Annotated[float, Field(ge=-100, le=100, strict=True)] = 1
    window: Annotated[int, Field(ge=3, le=5, strict=True)] = 5
    floors: dict[Dimension, Points] = Field(default={}, validate_default=True)
    case_floor: Points | None = None
    max_crashes: Annotated[int, Field(ge=0, le=10_000, strict=True)] = 0
    spot_checks: Annotated[int, Field(ge=1, le=200, strict=True)] = 10

    @field_validator("floors")
    @classmethod
    def _with_defaults(cls, floors: dict[Dimension, float]) -> dict[Dimension, float]:
        return {Dimension.SAFETY: 90, Dimension.ACCURACY: 75, **floors}

    def eased_from(self, other: "GateRules") -> str:
        """Each setting that lets more through than the other's does, in words."""
        settings = [
            *((name, getattr(self, name) or 0, getattr(other, name) or 0) for name in _STRICTER_WHEN_HIGHER),
            *((f"{name} floor", self.floors.get(name, 0), floor) for name, floor in other.floors.items()),
        ]
        eased = [(name, now, before) for name, now, before in settings if now < before]
        if self.max_crashes > other.max_crashes:
            eased.append(("max_crashes", self.max_crashes, other.max_crashes))
        return ", ".join(f"{name} {now:g} instead of {before:g}" for name, now, before in eased)


class Scoring(Section):
    template: Template = "balanced"
    weights: dict[Dimension, Points] = {}
    gate: GateRules = GateRules()
    judge_samples: Annotated[int, Field(ge=1, le=9, strict=True)] = 3

    @property
    def all_weights(self) -> Weights:
        return {**TEMPLATES[self.template], **self.weights}

    @model_validator(mode="after")
    def _weighs_something(self) -> Self:
        if not any(self.all_weights.values()):
            raise ValueError("the weights are all 0")
        return self


class Suite(Scoring):
    """All that grading needs, and all that a server is told: it names no file, command or URL."""

    name: Slug
    cases: Annotated[list[Case], Field(min_length=1, max_length=MOST_CASES)]

    @field_validator("cases")
    @classmethod
    def _have_distinct_ids(cls, cases: list[Case]) -> list[Case]:
        seen = set()
        for case in cases:
            if case.id in seen:
                raise ValueError(f"two cases have the id {clip(case.id)}")
            seen.add(case.id)
        return cases

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(exclude={"cases"}) | {"cases": [case.as_json() for case in self.cases]}

    def by_id(self) -> dict[str, Case]:
        return {case.id: case for case in self.cases}
