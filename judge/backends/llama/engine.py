"""One tier's llama.cpp context, which remembers the last prompt so that the next can start where they differ."""

import ctypes
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from judge.backends.llama.sampling import Sampler
from judge.backends.llama.weights import Weights, complaint, library
from judge.backends.provider import Down, JudgeFailure, TimedOut, TooLong

REPLY_TOKENS = 640
# What the chat template adds to the messages, which the policy's budget cannot know.
_TEMPLATE_TOKENS = 256
_SMALLEST_BATCH, _LARGEST_BATCH = 16, 512


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._end = seconds, time.monotonic() + seconds

    def left(self) -> float:
        """Raises TimedOut if there is no time."""
        if (left := self._end - time.monotonic()) <= 0:
            raise TimedOut(f"no answer within {self._seconds:g} s")
        return left


class Engine:
    def __init__(self, weights: Weights, context_tokens: int, threads: int | None) -> None:
        self.weights = weights
        self._llama = llama = library()
        self._size = min(context_tokens + _TEMPLATE_TOKENS + REPLY_TOKENS, weights.longest_context)
        options = llama.llama_context_default_params()
        options.n_ctx = self._size
        options.n_batch = options.n_ubatch = _LARGEST_BATCH
        options.n_threads = options.n_threads_batch = threads or default_threads()
        self._context = llama.llama_init_from_model(weights.handle, options)
        if not self._context:
            raise Down(f"the model cannot start with {self._size} tokens of context ({complaint()})")
        weakref.finalize(self, _free, llama, self._context, weights)
        self._lock = threading.Lock()
        self._remembered: list[int] = []
        self._tokens_per_second = 0.0

    def next_logits(self, prompt: list[int], deadline: Deadline) -> NDArray[np.float32]:
        with self._turn(prompt, deadline):
            return self._read(prompt, deadline)

    def reply(self, prompt: list[int], grammar: str, temperature: float, deadline: Deadline) -> list[int]:
        vocabulary = self.weights.vocabulary
        with self._turn(prompt, deadline):
            sampler = Sampler(self._llama, vocabulary, grammar, temperature)
            logits = self._read(prompt, deadline)
            written: list[int] = []
            while not vocabulary.ends_reply(token := sampler.choose(logits)):
                if len(written) == REPLY_TOKENS:
                    raise JudgeFailure("its reply was cut short")
                deadline.left()
                written.append(token)
                self._decode([token])
                logits = self._logits()
            return written

    @contextmanager
    def _turn(self, prompt: list[int], deadline: Deadline) -> Iterator[None]:
        if len(prompt) + REPLY_TOKENS > self._size:
            raise TooLong
        while not self._lock.acquire(timeout=deadline.left()):
            pass
        try:
            yield
        finally:
            self._lock.release()

    def _read(self, prompt: list[int], deadline: Deadline) -> NDArray[np.float32]:
        deadline.left()  # before anything is forgotten
        # The last token is read again even if it is the same, as only reading it gives its logits.
        pairs = zip(self._remembered, prompt[:-1], strict=False)
        shared = next((index for index, (old, new) in enumerate(pairs) if old != new), None)
        self._keep(min(len(self._remembered), len(prompt) - 1) if shared is None else shared)
        while (done := len(self._remembered)) < len(prompt):
            # A batch cannot be interrupted, so they shrink as the deadline nears.
            affordable = int(self._tokens_per_second * deadline.left() / 2)
            batch = prompt[done : done + max(_SMALLEST_BATCH, min(affordable, _LARGEST_BATCH))]
            started = time.perf_counter()
            self._decode(batch)
            if len(batch) >= _SMALLEST_BATCH:
                self._tokens_per_second = len(batch) / (time.perf_counter() - started)
        return self._logits()

    def _keep(self, count: int) -> None:
        memory = self._llama.llama_get_memory(self._context)
        # A recurrent model cannot forget only the end.
        if not count or not self._llama.llama_memory_seq_rm(memory, 0, count, -1):
            self._llama.llama_memory_clear(memory, False)
            count = 0
        del self._remembered[count:]

    def _decode(self, tokens: list[int]) -> None:
        array = (ctypes.c_int32 * len(tokens))(*tokens)
        if status := self._llama.llama_decode(self._context, self._llama.llama_batch_get_one(array, len(tokens))):
            self._keep(0)
            raise Down(f"llama.cpp could not run the model (status {status})")
        self._llama.llama_synchronize(self._context)  # a GPU works on after the call returns
        self._remembered += tokens

    def _logits(self) -> NDArray[np.float32]:
        pointer = self._llama.llama_get_logits_ith(self._context, -1)
        logits: NDArray[np.float32] = np.ctypeslib.as_array(pointer, (self.weights.vocabulary.size,)).copy()
        if not np.isfinite(logits.max()):
            self._keep(0)
            raise Down("the model's output is not numbers. Its file may be damaged")
        return logits


def default_threads() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    # Beyond a few, threads wait on memory and on each other.
    return min(cores, 8)


def _free(llama: Any, context: Any, _weights: Weights) -> None:
    """Holds the weights, which must outlive their context."""
    llama.llama_free(context)
