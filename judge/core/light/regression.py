"""Logistic regression with a prior on each weight, by coordinate descent: exact enough, and the same on every run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

_MOST_SWEEPS = 300


@dataclass
class Term:
    """One weight: what is believed of it beforehand, and the rows where it applies."""

    prior: float
    spread: float
    least: float = -np.inf
    most: float = np.inf
    rows: list[int] = field(default_factory=list)
    strengths: list[float] = field(default_factory=list)

    def applies(self, row: int, strength: float = 1.0) -> None:
        self.rows.append(row)
        self.strengths.append(strength)


def fit(terms: Sequence[Term], bad: Sequence[bool], importance: Sequence[float], offset: float = 0.0) -> list[float]:
    labels, row_weights = np.array(bad, dtype=float), np.array(importance)
    columns = [(np.array(term.rows, dtype=int), np.array(term.strengths)) for term in terms]
    weights = [term.prior for term in terms]
    scores = np.full(len(labels), offset)
    for weight, (rows, strengths) in zip(weights, columns, strict=True):
        scores[rows] += weight * strengths
    for _ in range(_MOST_SWEEPS):
        moved = 0.0
        for index, (term, (rows, strengths)) in enumerate(zip(terms, columns, strict=True)):
            chance = (1 + np.tanh(scores[rows] / 2)) / 2
            pull = row_weights[rows] * strengths
            slope = (pull * (chance - labels[rows])).sum() + (weights[index] - term.prior) / term.spread**2
            # A floor under the curvature keeps a step from overshooting where the model is sure and wrong.
            curvature = (pull * strengths * np.maximum(chance * (1 - chance), 0.02)).sum() + 1 / term.spread**2
            wanted = weights[index] + min(1.0, max(-1.0, float(-slope / curvature)))
            step = min(term.most, max(term.least, wanted)) - weights[index]
            weights[index] += step
            scores[rows] += step * strengths
            moved = max(moved, abs(step))
        if moved < 1e-5:
            break
    return [round(weight, 3) for weight in weights]
