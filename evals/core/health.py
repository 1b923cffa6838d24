"""Whether a suite is kept up: its age, its new cases and its near-duplicates."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from statistics import median

from evals.core.suite import Case

MONTH = 30
NEW_SHARE_AIM = (0.10, 0.20)
_ALIKE = 0.8
_MOST_PAIRS = 100


@dataclass(frozen=True)
class Age:
    """In days. `median` and `newest` are None when no case has a date."""

    cases: int
    new: int
    undated: int
    median: int | None
    newest: int | None

    @property
    def new_share(self) -> float:
        return self.new / self.cases

    @property
    def standing(self) -> str:
        low, high = NEW_SHARE_AIM
        return "below" if self.new_share < low else "above" if self.new_share > high else "within"


def age_of(cases: list[Case], today: date, first_seen: Mapping[str, date]) -> Age:
    days = [max(0, (today - added).days) for case in cases if (added := case.added or first_seen.get(case.id))]
    new = sum(age < MONTH for age in days)
    return Age(len(cases), new, len(cases) - len(days), int(median(days)) if days else None, min(days, default=None))


def near_duplicates(cases: list[Case]) -> list[tuple[str, str]]:
    """Pairs of cases whose inputs are nearly the same, whatever numbers they hold."""
    pieces = sorted(((case.id, _trigrams(case)) for case in cases), key=lambda pair: len(pair[1]))
    pairs = []
    for index, (first, small) in enumerate(pieces):
        for second, large in pieces[index + 1 :]:
            if len(small) < _ALIKE * len(large):
                break
            shared = len(small & large)
            if shared >= _ALIKE * (len(small) + len(large) - shared):
                pairs.append((first, second))
            if len(pairs) == _MOST_PAIRS:
                return pairs
    return pairs


def _trigrams(case: Case) -> set[str]:
    text = re.sub(r"\d+", "0", " ".join(re.findall(r"\w+", " ".join(case.user_input).casefold())))
    return {text[start : start + 3] for start in range(max(1, len(text) - 2))}
