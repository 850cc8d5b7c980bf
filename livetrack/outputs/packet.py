"""What every output is given, and how one that fails is kept from the others."""

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from livetrack.message.writing import Message

if TYPE_CHECKING:
    import numpy as np

log = logging.getLogger("livetrack")


class Packet(NamedTuple):
    message: Message
    image: "np.ndarray | None" = None
    cost: float = 0.0  # seconds that the tracker took
    dropped: int = 0
    insight: dict[str, Any] | None = None  # for the viewer alone
    failure: str | None = None  # likewise: why the source has `ended`, if by an error


class Output(Protocol):
    name: str

    def send(self, packet: Packet) -> None: ...


class Outputs:
    def __init__(self, outputs: Iterable[Output]) -> None:
        self._outputs = list(outputs)
        self.failed: set[Output] = set()

    def send(self, packet: Packet) -> None:
        """An output that has failed is tried again each time, without another word."""
        for output in self._outputs:
            try:
                output.send(packet)
            except OSError as error:
                if output not in self.failed:
                    absent = isinstance(error, ConnectionError)
                    cause = "nobody is listening yet" if absent else error.strerror or error
                    log.warning("%s: %s", output.name, cause)
                self.failed.add(output)


class OneSource:
    """Passes on only the packets of one source, for a format that has room for no more."""

    def __init__(self, output: Output, source: str) -> None:
        self.name, self._output, self._source = output.name, output, source

    def send(self, packet: Packet) -> None:
        if packet.message["source"] == self._source:
            self._output.send(packet)
