import asyncio
import threading

from judge.site.web.lanes import NarrowLane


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
