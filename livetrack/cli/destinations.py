"""Opens the outputs that the options of `run` and `replay` name."""

import logging
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from livetrack.errors import OutputError
from livetrack.outputs.network import HostPort

if TYPE_CHECKING:
    from livetrack.message.writing import Message
    from livetrack.outputs.packet import Output
    from livetrack.outputs.publisher import Publisher

_AVATARS = ("vmc", "ifacialmocap", "ifacialmocap_at", "livelink", "openseeface")

log = logging.getLogger("livetrack")


class Destinations(NamedTuple):
    model: Path | None  # `run`'s, which decides what the faces hold
    bind: str
    keys: Path | None
    insecure: bool
    opentrack: tuple[HostPort, ...]
    osc: tuple[HostPort, ...]
    vmc: tuple[HostPort, ...]
    vmc_shapes: str
    ifacialmocap: tuple[HostPort, ...]
    ifacialmocap_at: HostPort | None
    livelink: tuple[HostPort, ...]
    openseeface: tuple[HostPort, ...]
    lsl: bool
    websocket: tuple[HostPort, ...]
    origins: tuple[str, ...]

    @classmethod
    def taken_from(cls, values: dict[str, Any]) -> "Destinations":
        return cls._make([values.get("model"), *map(values.pop, cls._fields[1:])])

    def publisher(self, stack: ExitStack, lossless: bool = False) -> "Publisher":
        from livetrack.outputs.publisher import Publisher

        return stack.enter_context(
            closing(Publisher(self.bind, self.keys, self.insecure, lossless))
        )

    def others(
        self,
        stack: ExitStack,
        first_source: str,
        recorded: "Callable[[], Message | None]" = lambda: None,
    ) -> "list[Output]":
        """Each is imported only if it is used. `recorded` gives a face of what is replayed."""
        from livetrack.outputs.packet import OneSource

        if avatars := [name for name in _AVATARS if getattr(self, name)]:
            example = _blank_face(self.model) if self.model else recorded()
            if example and not example.get("pose"):
                what = self.model or "this recording"
                option = avatars[0].replace("_", "-")
                raise OutputError(f"--{option} needs a face's pose, and {what} gives none")
        outputs: list[Output] = [
            OneSource(stack.enter_context(closing(sender)), first_source)
            for sender in self._senders()
        ]
        if self.lsl:
            from livetrack.outputs.lsl import Lsl

            streams = Lsl(recorded() or _blank_face(self.model), self.insecure)
            outputs.append(stack.enter_context(closing(streams)))
        for at in self.websocket:
            from livetrack.view.feed import Feed

            outputs.append(stack.enter_context(closing(Feed(at, self.origins, self.insecure))))
            log.info("JSON is at %s", outputs[-1].name)
        return outputs

    def _senders(self) -> Iterator[Any]:
        """Those whose format has room for one source."""
        if self.opentrack:
            from livetrack.outputs.opentrack import Opentrack

            yield from map(Opentrack, self.opentrack)
        if self.osc:
            from livetrack.outputs.osc import OscSender

            yield from map(OscSender, self.osc)
        if self.vmc:
            from livetrack.outputs.avatars.vmc import Vmc

            yield from (Vmc(to, self.vmc_shapes) for to in self.vmc)
        if self.ifacialmocap_at:
            from livetrack.outputs.avatars.ifacialmocap import Phone

            yield Phone(self.ifacialmocap_at, self.insecure)
        if self.ifacialmocap:
            from livetrack.outputs.avatars.ifacialmocap import IFacialMocap

            yield from map(IFacialMocap, self.ifacialmocap)
        if self.livelink:
            from livetrack.outputs.avatars.livelink import LiveLink

            yield from map(LiveLink, self.livelink)
        if self.openseeface:
            from livetrack.outputs.avatars.openseeface import OpenSeeFace

            yield from map(OpenSeeFace, self.openseeface)


def _blank_face(model: Path | None) -> "Message":
    from livetrack.message.writing import face_to_map
    from livetrack.tracking.tracker import Tracker

    return face_to_map(Tracker(model).blank_face())
