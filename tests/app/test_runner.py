import asyncio
from threading import Event
from types import SimpleNamespace

from bokeh.document import Document

from pdfe.errors import InputError
from pdfe.work import checkpoint
from pdfe_app.state import Runner


class ServedDocument(Document):
    """Runs its callbacks on the event loop, as a server's would."""

    session_context = SimpleNamespace(session=SimpleNamespace(connection_count=0, _subscribed_connections=[]))

    def add_next_tick_callback(self, callback):
        asyncio.get_running_loop().call_soon(callback)


def on_a_loop(scenario):
    async def run():
        runner = Runner(asyncio.get_running_loop(), ServedDocument())
        await scenario(runner)
        while runner.label:
            await asyncio.sleep(0.005)

    asyncio.run(asyncio.wait_for(run(), 30))


def until_cancelled(started, stopped):
    started.set()
    try:
        while True:
            checkpoint()
            stopped.wait(0.002)
    finally:
        stopped.set()


def test_only_the_last_of_many_requests_runs_and_arrives():
    ran, arrived, started, release = [], [], Event(), Event()

    async def scenario(runner):
        runner.submit("fit", "Fitting", lambda: started.set() or release.wait(), arrived.append)
        await asyncio.to_thread(started.wait)
        for number in range(20):
            runner.submit("fit", "Fitting", lambda n=number: ran.append(n) or n, arrived.append)
        release.set()

    on_a_loop(scenario)
    assert ran == arrived == [19]


def test_cancel_stops_the_work_and_tells_its_owner():
    heard, started, stopped = [], Event(), Event()

    async def scenario(runner):
        runner.submit("fit", "Fitting", lambda: until_cancelled(started, stopped), heard.append, heard.append)
        await asyncio.to_thread(started.wait)
        runner.cancel()
        assert await asyncio.to_thread(stopped.wait, 10)

    on_a_loop(scenario)
    assert len(heard) == 1 and heard[0].startswith("Cancelled")


def test_items_arrive_while_the_work_goes_on():
    arrived, first_seen = [], Event()

    def work():
        yield 1
        first_seen.wait()
        yield 2

    async def scenario(runner):
        runner.submit(
            "rank", "Ranking", work, lambda item: (arrived.append((item, runner.label)), first_seen.set())
        )

    on_a_loop(scenario)
    assert arrived == [(1, "Ranking"), (2, "Ranking")]


def test_bad_input_is_one_sentence_and_a_fault_is_logged(caplog):
    def refuse():
        raise InputError("Column 'g' is constant.")

    runner = Runner()
    runner.submit("a", "Fitting", refuse, print)
    assert (runner.problem, runner.label, caplog.text) == ("Column 'g' is constant.", "", "")
    runner.submit("a", "Fitting", lambda: 1 / 0, print)
    assert "fault" in runner.problem and "ZeroDivisionError" in caplog.text
