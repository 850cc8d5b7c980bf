"""Receives a stream's packets on a thread, since a read cannot be interrupted."""

import threading
from collections.abc import Generator
from contextlib import suppress
from queue import Empty, Full, Queue

import av
from av.container import InputContainer

_AHEAD = 64  # packets, which hide the wait for an HLS stream's next segment


def packets(
    container: InputContainer, video: av.VideoStream, patience: float
) -> Generator[av.Packet, None, None]:
    """Until the stream ends. Raises ConnectionError if it fails, or is silent for `patience`.

    The thread closes the container.
    """
    queue: Queue[av.Packet | bool] = Queue(_AHEAD)  # the last item says whether it ended well
    abandoned = threading.Event()

    def put(item: av.Packet | bool) -> bool:
        while not abandoned.is_set():
            with suppress(Full):
                queue.put(item, timeout=0.2)
                return True
        return False

    def read() -> None:
        whole = False
        with container:
            with suppress(av.FFmpegError):
                whole = all(map(put, container.demux(video)))
            put(whole)
            abandoned.wait()  # until then, the decoder is in use

    threading.Thread(target=read, name="livetrack stream", daemon=True).start()
    try:
        while isinstance(item := _next(queue, patience), av.Packet):
            yield item
        if not item:
            raise ConnectionError
    finally:
        abandoned.set()


def _next(queue: "Queue[av.Packet | bool]", patience: float) -> av.Packet | bool:
    # In two waits, since the first runs out while this process is suspended.
    for _ in range(2):
        with suppress(Empty):
            return queue.get(timeout=patience / 2)
    return False
