import copy
import json
import subprocess
import sys
import time
from contextlib import suppress

import msgpack
import numpy as np
import pytest
import zmq

import livetrack
from livetrack.publish.message import Run, from_message, to_message
from livetrack.publish.publisher import Publisher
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
        "landmarks",
        "visible",
        "slow",
        "slowness",
        "phase",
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
            from_message(mangled)
        except livetrack.MessageError:
            refused += 1
    assert refused > 100


def test_a_reader_goes_on_after_bad_messages(joined, message):
    socket, results = joined(latest=False)
    for payload in (
        b"\xc1",
        msgpack.packb([1]),
        msgpack.packb(message | {"v": 2}),
        msgpack.packb(message),
    ):
        socket.send(payload)
    for cause in ("not msgpack", "not a livetrack message", "format version 2"):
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


def test_one_subscription_hears_several_publishers(result):
    with Publisher("tcp://127.0.0.1:*") as one, Publisher("tcp://127.0.0.1:*") as two:
        results, heard = livetrack.subscribe(one.endpoint, two.endpoint, timeout=0.05), set()
        for _ in range(200):
            one.send(Run("one").message(result))
            two.send(Run("two").message(result))
            with suppress(TimeoutError):
                heard.add(next(results).source)
        assert heard == {"one", "two"}


def test_silence_and_a_bad_endpoint_are_named(endpoint):
    with pytest.raises(TimeoutError, match=endpoint):
        next(livetrack.subscribe(endpoint, timeout=0.05))
    with pytest.raises(livetrack.LivetrackError, match="5556 is not an endpoint"):
        livetrack.subscribe("5556")


def test_an_ipc_path_that_is_taken_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "notes").write_text("keep me")
    with Publisher("ipc://faces"):
        for path in ("faces", "notes"):
            with pytest.raises(livetrack.OutputError, match="in use"):
                Publisher(f"ipc://{path}")
    assert (tmp_path / "notes").read_text() == "keep me"


def test_subscribing_imports_nothing_heavy(endpoint):
    program = f"import sys, livetrack; livetrack.subscribe({endpoint!r}); print(*sys.modules)"
    modules = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "zmq" in modules
    assert not modules & {"cv2", "numba", "onnxruntime", "scipy"}
