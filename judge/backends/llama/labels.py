"""Reading a choice among labels from the logits of one token."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from judge.backends.llama.vocabulary import Vocabulary
from judge.backends.provider import Down


def first_tokens(vocabulary: Vocabulary, labels: Sequence[str]) -> dict[str, set[int]]:
    """The tokens that start each label and no other, with or without a space or a capital."""
    found: dict[str, set[int]] = {}
    for label in labels:
        found[label] = set()
        for spelling in (label, f" {label}", label.capitalize(), f" {label.capitalize()}"):
            # After a line break, because some tokenizers put a space before the start of any text.
            token = next(each for each in vocabulary.tokens(f"\n{spelling}") if vocabulary.text(each).strip())
            start = vocabulary.text(token).strip().lower()
            rival = next((other for other in labels if other != label and other.lower().startswith(start)), None)
            if rival and spelling == label:
                raise Down(f"the model's first token cannot tell {label} from {rival}")
            # A capital and little more starts too many other words.
            if not rival and (spelling == label or len(start) >= min(3, len(label))):
                found[label].add(token)
    return found


def shares(logits: NDArray[np.float32], tokens: dict[str, set[int]]) -> dict[str, float]:
    weights = np.array([np.logaddexp.reduce(logits[sorted(each)].astype(float)) for each in tokens.values()])
    return dict(zip(tokens, np.exp(weights - np.logaddexp.reduce(weights)).tolist(), strict=True))
