import asyncio
import threading
from functools import partial

import pytest

from judge.site.web import heavy
from judge.site.web.lanes import Lane, NarrowLane


def test_quick_work_stays_on_one_thread():
    async def threads():
        lane = NarrowLane("test", patience=600)
        return await asyncio.gather(*(lane.start(threading.get_ident) for _ in range(50)))

    assert len(set(asyncio.run(threads()))) == 1


def test_work_passes_what_is_stuck_and_each_runs_once():
    stuck, released, ran = threading.Event(), threading.Event(), []

    def slow():
        stuck.set()
        released.wait(90)
        ran.append("slow")

    async def run():
        lane = NarrowLane("test")
        first, queued = lane.start(slow), lane.start(lambda: ran.append("queued behind it"))
        await queued
        await asyncio.to_thread(stuck.wait)
        await lane.start(lambda: ran.append("sent later"))
        released.set()
        await first

    asyncio.run(run())

    assert ran == ["queued behind it", "sent later", "slow"]


@pytest.mark.parametrize("new_lane", [lambda: Lane("test", threads=1), lambda: NarrowLane("test", patience=600)])
def test_callers_take_turns(new_lane):
    released, ran = threading.Event(), []

    async def run():
        lane = new_lane()
        work = [lane.start(partial(released.wait, 90), "first")]
        work += [lane.start(partial(ran.append, caller), caller) for caller in "aaaabbc"]
        released.set()
        await asyncio.gather(*work)

    asyncio.run(run())

    assert "".join(ran) == "abcabaa"


@pytest.mark.parametrize("kind", [Lane, NarrowLane])
def test_a_caller_whose_work_hangs_leaves_a_thread_for_others(kind):
    released = threading.Event()

    async def run():
        lane = kind("test")
        hanging = [lane.start(partial(released.wait, 90), "a") for _ in range(20)]
        await asyncio.sleep(0.3)
        await lane.start(released.set, "b")
        return await asyncio.gather(*hanging)

    assert asyncio.run(run()) == [True] * 20


def test_an_error_reaches_its_caller_and_work_that_nobody_waits_for_is_dropped():
    released, ran = threading.Event(), []

    async def run():
        lane = Lane("test", threads=1)
        lane.start(partial(released.wait, 90))
        lane.start(partial(ran.append, "cancelled")).cancel()
        failing = lane.start(lambda: 1 / 0)
        released.set()
        await failing

    with pytest.raises(ZeroDivisionError):
        asyncio.run(run())
    assert ran == []


def test_a_caller_is_heavy_while_its_requests_of_that_size_are_slow(monkeypatch):
    lane, small, medium = heavy.HeavyLane(None), b"{}", b" " * 100_000

    def send(body, seconds):
        monkeypatch.setattr(heavy, "timed", lambda *request: (None, seconds))
        lane.timed({}, body, "a")
        return lane.takes(body, "a")

    assert [lane.takes(body, "a") for body in (b"", small, medium, medium * 2)] == [False, False, False, True]
    assert [send(medium, seconds) for seconds in (0.01, 0.5, 0.003, 0.003, 0.003)] == [False, True, True, True, True]
    assert (lane.takes(small, "a"), lane.takes(medium, "b")) == (False, False)
    assert [send(medium, 0.003) for _ in range(10)][-1] is False
    assert [send(small, 5) for _ in range(2)] == [False, True]
    assert [send(body, 0.003) for body in (medium * 2, medium * 11)] == [False, True]
