import asyncio
import copy
import errno
import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import msgpack
import numpy as np
import pytest
import zmq

import livetrack
from livetrack.message.reading import checked, from_message
from livetrack.message.writing import Run, to_message
from livetrack.outputs.packet import Packet
from livetrack.outputs.publisher import Publisher
from livetrack.result import Event
from tests.support import first


@pytest.fixture(scope="module")
def result(portrait):
    return livetrack.Tracker().update(portrait, 1.5)


@pytest.fixture
def message(result):
    return Run("camera").message(result, 7, 1.8e9 + 0.001)


@pytest.fixture
def joined(endpoint):
    """Makes a subscription, and a raw socket that returns once it has joined."""
    with zmq.Context() as context, context.socket(zmq.XPUB) as socket:
        socket.rcvtimeo, socket.linger = 10000, 0
        socket.bind(endpoint)

        def join(**options):
            subscription = livetrack.subscribe(endpoint, timeout=10, **options)
            socket.recv()
            return socket, subscription

        yield join


def test_a_message_has_the_documented_keys_and_survives_both_encodings(result, message):
    assert set(message) == {
        "v",
        "source",
        "run",
        "seq",
        "frame",
        "t",
        "captured",
        "size",
        "status",
        "faces",
        "events",
    }
    assert set(message["faces"][0]) == {
        "id",
        "confidence",
        "box",
        "landmarks",
        "visible",
        "slow",
        "slowness",
        "phase",
        "pose",
        "signals",
        "irises",
        "gaze",
        "blendshapes",
    }
    for decoded in (msgpack.unpackb(msgpack.packb(message)), json.loads(json.dumps(message))):
        received = from_message(decoded | {"a_later_key": 1})
        assert (received.frame, received.t, received.size, received.captured) == (
            7,
            1.5,
            (640, 480),
            1.8e9 + 0.001,
        )
        np.testing.assert_allclose(
            received.faces[0].landmarks, result.faces[0].landmarks, atol=1e-3
        )
        assert to_message(received) == message


def test_a_mangled_message_is_read_or_refused_and_nothing_else(message):
    rng, junk = (
        np.random.default_rng(0),
        [None, "x", -1, 1e30, float("nan"), [], [[1]], {}, {"a": "b"}, b"\0"],
    )
    refused = 0
    for _ in range(400):
        mangled = copy.deepcopy(message)
        part = mangled if rng.random() < 0.5 else mangled["faces"][0]
        part[rng.choice(list(part))] = junk[rng.integers(len(junk))]
        try:
            from_message(checked(mangled))
        except livetrack.MessageError:
            refused += 1
    assert refused > 100


def test_a_reader_goes_on_after_bad_messages(joined, message):
    socket, results = joined(latest=False)
    for payload in (
        b"\xc1",
        msgpack.packb([1]),
        msgpack.packb(message | {"v": 2}),
        bytes(5_000_000),
        msgpack.packb(message),
    ):
        socket.send(payload)
    for cause in ("not msgpack", "not a livetrack message", "format version 2", "the limit is"):
        with pytest.raises(livetrack.MessageError, match=cause):
            next(results)
    assert next(results).frame == 7


@pytest.mark.parametrize("latest", [True, False])
def test_a_slow_reader_gets_the_newest_or_everything(joined, message, latest):
    socket, results = joined(latest=latest)
    for seq in range(200):
        socket.send(msgpack.packb(message | {"seq": seq}))
    time.sleep(0.3)
    received = []
    first(results, lambda result: received.append(result.seq) or result.seq == 199)
    assert len(received) < 100 if latest else received == list(range(200))


def test_a_reader_that_skips_messages_gets_each_event_once(joined):
    socket, results = joined(latest=False)
    received = []
    for run in (Run("camera"), Run("camera")):
        for number in range(100):
            events = (Event(number, number / 10, 1, "wink"),) if number % 7 == 1 else ()
            message = run.message(livetrack.Result(t=number / 10, events=events))
            assert all(message["t"] - event["t"] <= 2 for event in message["events"])
            if number % 11 == 0:
                socket.send(msgpack.packb(message))
                received += [event.id for event in next(results).events]
    assert received == list(range(1, 100, 7)) * 2


def test_a_reader_that_stalls_gets_each_cameras_newest_and_every_event(joined):
    (socket, results), runs = joined(), (Run("door"), Run("desk"))
    for number in range(1, 301):
        for run in runs:
            events = (Event(number, number, 1, "blink"),)
            socket.send(msgpack.packb(run.message(livetrack.Result(t=number, events=events))))
    time.sleep(0.5)
    heard = [next(results) for _ in runs]
    assert [(result.source, result.t) for result in heard] == [("door", 300), ("desk", 300)]
    assert [[event.id for event in result.events] for result in heard] == [[*range(1, 301)]] * 2


def test_a_stalled_subscriber_loses_messages_and_seq_says_how_many(endpoint, result):
    run, context = Run("camera"), zmq.Context.instance()
    with closing(Publisher(endpoint)) as publisher, context.socket(zmq.SUB) as stalled:
        stalled.rcvhwm, stalled.rcvbuf = 1, 4096
        stalled.subscribe(b"")
        stalled.connect(endpoint)
        message = run.message(result)
        while not stalled.poll(10):
            publisher.send(Packet(message))
        for seq in range(10_000):
            publisher.send(Packet(message | {"seq": seq}))
        heard = []
        while stalled.poll(300):
            heard.append(msgpack.unpackb(stalled.recv())["seq"])
    assert heard == sorted(heard)
    assert 1000 <= len(heard) < 5000


def test_the_asyncio_form_times_out_survives_a_restart_and_lets_other_tasks_run(endpoint):
    async def publish(run):
        with closing(Publisher(endpoint)) as publisher:
            while True:
                publisher.send(Packet(run.message(livetrack.Result(t=0.0))))
                await asyncio.sleep(0.01)

    async def read():
        async with livetrack.subscribe(endpoint, timeout=0.05) as results:
            for name in ("first", "second"):
                task = asyncio.create_task(publish(Run(name)))
                heard = None
                while heard != name:
                    with suppress(TimeoutError):
                        heard = (await anext(results)).source
                task.cancel()
                with pytest.raises(TimeoutError, match=endpoint):
                    async for result in results:
                        assert result.faces == ()
        return [result async for result in results]

    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop on this one
        assert thread.submit(asyncio.run, asyncio.wait_for(read(), 30)).result() == []


def test_one_subscription_hears_several_publishers(result):
    with (
        closing(Publisher("tcp://127.0.0.1:*")) as one,
        closing(Publisher("tcp://localhost:*")) as two,
    ):
        results, heard = livetrack.subscribe(one.name, two.name, timeout=0.05), set()
        for _ in range(200):
            one.send(Packet(Run("one").message(result)))
            two.send(Packet(Run("two").message(result)))
            with suppress(TimeoutError):
                heard.add(next(results).source)
        assert heard == {"one", "two"}


def test_silence_and_a_bad_endpoint_are_named(endpoint):
    with pytest.raises(TimeoutError, match=endpoint):
        next(livetrack.subscribe(endpoint, timeout=0.05))
    with pytest.raises(livetrack.LivetrackError, match="5556 is not an endpoint"):
        livetrack.subscribe("5556")


def test_a_busy_port_is_named_though_python_numbers_the_error_otherwise(endpoint, monkeypatch):
    monkeypatch.setattr(errno, "EADDRINUSE", 10048)  # as on Windows
    with closing(Publisher(endpoint)), pytest.raises(livetrack.OutputError, match="choose another"):
        Publisher(endpoint)


def test_an_ipc_path_that_is_too_long_is_named():
    with pytest.raises(livetrack.OutputError, match="cannot publish on ipc://aaa"):
        Publisher("ipc://" + "a" * 200)


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix sockets")
def test_an_ipc_path_that_is_taken_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("keep me")
    with closing(Publisher("ipc://faces")):
        for path in ("faces", "notes"):
            with pytest.raises(livetrack.OutputError, match="in use"):
                Publisher(f"ipc://{path}")
    assert (tmp_path / "notes").read_text() == "keep me"


def test_subscribing_imports_nothing_heavy(endpoint):
    program = f"import sys, livetrack; livetrack.subscribe({endpoint!r}); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "zmq" in modules
    assert not modules & {"cv2", "numba", "onnxruntime", "scipy"}
