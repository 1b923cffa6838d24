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
_BITS = 2048
_LONGEST = 4000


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
    sketches = sorted(map(_sketch, cases), key=lambda sketch: sketch[0])
    pairs = []
    for index, (small_size, small_bits, first) in enumerate(sketches):
        largest, most_apart = small_size / _ALIKE, small_size * (1 - _ALIKE) / _ALIKE + 1
        for large_size, large_bits, second in sketches[index + 1 :]:
            if large_size > largest:
                break
            # Each bit that differs stands for a trigram that only one of them has, which rules most pairs out.
            if (small_bits ^ large_bits).bit_count() > most_apart:
                continue
            shared = len(_trigrams(first) & _trigrams(second))
            if shared >= _ALIKE * (small_size + large_size - shared):
                pairs.append((first.id, second.id))
            if len(pairs) == _MOST_PAIRS:
                return pairs
    return pairs


def _sketch(case: Case) -> tuple[int, int, Case]:
    """How many trigrams it has, and a bit for each."""
    trigrams = _trigrams(case)
    return len(trigrams), sum(1 << bit for bit in {hash(each) % _BITS for each in trigrams}), case


def _trigrams(case: Case) -> set[str]:
    said = " ".join(case.user_input)
    if len(said) > _LONGEST:  # a shared document at one end must not hide the question at the other
        said = said[: _LONGEST // 2] + said[-_LONGEST // 2 :]
    text = re.sub(r"\d+", "0", " ".join(re.findall(r"\w+", said.casefold())))
    return {text[start : start + 3] for start in range(max(1, len(text) - 2))}
