"""Choosing the next token under a grammar."""

import ctypes
import weakref
from typing import Any

import numpy as np
from numpy.typing import NDArray

from judge.backends.llama.vocabulary import Vocabulary
from judge.backends.provider import JudgeFailure

_LLAMA_TOKEN_DATA = np.dtype([("id", np.int32), ("logit", np.float32), ("p", np.float32)])


class Sampler:
    """For one reply."""

    def __init__(self, llama: Any, vocabulary: Vocabulary, grammar: str, temperature: float) -> None:
        self._llama, self._temperature = llama, temperature
        self._grammar = llama.llama_sampler_init_grammar(vocabulary.handle, grammar.encode(), b"root")
        if not self._grammar:
            raise JudgeFailure("llama.cpp refused the grammar of its reply")
        weakref.finalize(self, llama.llama_sampler_free, self._grammar)
        # Inside a string, a grammar would let these through.
        self._banned = [token for token in vocabulary.markers if not vocabulary.ends_reply(token)]
        self._random = np.random.default_rng()

    def choose(self, logits: NDArray[np.float32]) -> int:
        # With Gumbel noise added, the best token is a fair draw at that temperature.
        noise = self._temperature * self._random.gumbel(size=len(logits)) if self._temperature else 0.0
        scores = logits + noise
        scores[self._banned] = -np.inf
        # Checking a whole vocabulary against the grammar can cost more than running the model.
        for count in (1, min(256, len(scores)), len(scores)):
            best = np.argpartition(scores, -count)[-count:] if count > 1 else np.array([scores.argmax()])
            candidates = np.zeros(count, _LLAMA_TOKEN_DATA)
            candidates["id"], candidates["logit"] = best, scores[best]
            data = candidates.ctypes.data_as(self._llama.llama_token_data_p)
            array = self._llama.llama_token_data_array(data=data, size=count, selected=-1, sorted=False)
            self._llama.llama_sampler_apply(self._grammar, ctypes.byref(array))
            token, score, _ = candidates[candidates["logit"].argmax()]
            if np.isfinite(score):
                self._llama.llama_sampler_accept(self._grammar, int(token))
                return int(token)
        raise JudgeFailure("the model has no token that fits the form of the reply")
