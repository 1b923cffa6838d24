"""The live worker's loop: while a model has room, it takes the next case from the database and gives it a thread."""

import logging
import threading
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from functools import lru_cache

from judge.core.parsing.text import clip
from judge.core.policy import Policy
from judge.core.policy.judges import MOST_AT_ONCE, SERVER_CONCURRENCY
from judge.core.policy.policy_file import parse_policy
from judge.core.vocabulary import Mode, Tier
from judge.gateway.config.setup import current_setup
from judge.gateway.models import PolicyVersion
from judge.gateway.storage import outages
from judge.gateway.traces import run_keys
from judge.gateway.workers import heartbeat, model_queue, shared_connections
from judge.gateway.workers.turns import WaitingCase, next_case

logger = logging.getLogger(__name__)

# It looks unasked too, so a lost message, a silent broker or a dead worker's lease costs no more than this.
_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_PULSES = 2
_VERDICTS_TIMED = 32


@dataclass
class _Lane:
    """One tier's cases. Each tier has its own room, so that a slow deep judge does not hold up the light one."""

    tier: Tier
    running: set[int] = field(default_factory=set)
    last_agent: dict[Mode, str] = field(default_factory=dict)
    seconds_taken: deque[float] = field(default_factory=lambda: deque(maxlen=_VERDICTS_TIMED))

    @property
    def time_needed(self) -> timedelta:
        return timedelta(seconds=1.5 * max(self.seconds_taken.copy(), default=0))


class Dispatcher:
    def __init__(self, threads: int | None = None) -> None:
        """`threads` bounds the cases of all tiers together, and stands in for a `concurrency` that is not set."""
        self._threads = threads
        self._lanes = deque(_Lane(tier) for tier in model_queue.MODEL_TIERS)
        self._pool = ThreadPoolExecutor(threads or len(self._lanes) * MOST_AT_ONCE, "judging")
        self._bell = threading.Event()
        self._stopping = self._failing = False
        self._in_force: Policy | None = None
        self._read_at = self._pulsed_at = -float("inf")

    def ring(self) -> None:
        self._bell.set()

    def run(self) -> None:
        """Until it is stopped, and the cases in hand are done."""
        with self._pool:
            while not self._stopping:
                self._bell.clear()
                self._look()
                self._bell.wait(_SECONDS_BETWEEN_LOOKS)

    def stop(self) -> None:
        self._stopping = True
        self.ring()

    def _look(self) -> None:
        try:
            with shared_connections.borrowed():
                while not self._stopping and self._start_next():
                    self._pulse()
                if self._in_hand():
                    self._pulse()
        except Exception as error:
            if not self._failing:
                _report(error)
            self._failing = True
        else:
            self._failing = False

    def _in_hand(self) -> int:
        return sum(len(lane.running) for lane in self._lanes)

    def _start_next(self) -> bool:
        """False when no case waits that there is room for."""
        if self._threads and self._in_hand() >= self._threads:
            return False
        self._lanes.rotate()
        full = set()
        for mode in (Mode.ENFORCE, Mode.SHADOW):
            for lane in self._lanes:
                if lane.tier in full:
                    continue
                case = next_case(lane.tier, mode, after=lane.last_agent.get(mode, ""), needs=lane.time_needed)
                if case is None:
                    continue
                room = self._room(lane.tier, case)
                if mode is Mode.SHADOW and run_keys.is_traced(case.run_key):
                    room = max(1, min(room, self._threads or room) // 2)  # a live step must find some free
                if case.review_id in lane.running or len(lane.running) >= room:
                    full.add(lane.tier)
                    continue
                lane.last_agent[mode] = case.agent
                if model_queue.claim(case.review_id, lane.tier):
                    lane.running.add(case.review_id)
                    self._pool.submit(self._judge, lane, case.review_id)
                return True
        return False

    def _room(self, tier: Tier, case: WaitingCase) -> int:
        """A case goes to the model that it arrived under. But a new `concurrency` holds at once, backlog and all."""
        model = _policy(case.policy_version).judges.language_models.get(tier)
        if model is None:
            return shared_connections.MOST_CONNECTIONS  # the built-in scorer, which waits for nothing
        if model.type == "llama":
            return 1  # a second would only spend its timeout waiting for the first
        in_force = self._policy_in_force().judges.language_models.get(tier)
        if in_force and in_force.url == model.url:
            model = in_force
        return model.concurrency or self._threads or SERVER_CONCURRENCY

    def _policy_in_force(self) -> Policy:
        if self._in_force is None or time.monotonic() - self._read_at > _SECONDS_BETWEEN_LOOKS:
            self._in_force, self._read_at = current_setup().policy, time.monotonic()
        return self._in_force

    def _judge(self, lane: _Lane, review_id: int) -> None:
        started = time.monotonic()
        try:
            with shared_connections.borrowed():
                model_queue.judge_claimed(review_id, lane.tier)
        except Exception as error:
            _report(error)  # its lease runs out, and it is taken again
        finally:
            lane.seconds_taken.append(time.monotonic() - started)
            lane.running.discard(review_id)
            self.ring()

    def _pulse(self) -> None:
        if time.monotonic() - self._pulsed_at > _SECONDS_BETWEEN_PULSES:
            self._pulsed_at = time.monotonic()
            heartbeat.note(heartbeat.JUDGING)


@lru_cache(maxsize=32)
def _policy(version: int) -> Policy:
    return parse_policy(PolicyVersion.objects.get(pk=version).text)


def _report(error: Exception) -> None:
    if outages.is_outage(error):
        logger.error("The database is not available to %s: %s", model_queue.JUDGE_TASK, clip(str(error), 200))
    else:
        logger.error("A case could not be judged.", exc_info=error)


_running: list[Dispatcher] = []


@contextmanager
def dispatching(threads: int | None = None) -> Iterator[None]:
    """This process judges waiting cases until the block ends."""
    dispatcher = Dispatcher(threads)
    thread = threading.Thread(target=dispatcher.run, name="dispatcher")
    thread.start()
    _running.append(dispatcher)
    try:
        yield
    finally:
        _running.remove(dispatcher)
        dispatcher.stop()
        thread.join()


def ring() -> bool:
    """False if this process has no dispatcher."""
    for dispatcher in _running:
        dispatcher.ring()
    return bool(_running)
