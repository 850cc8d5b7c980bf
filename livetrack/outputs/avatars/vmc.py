"""The VMC protocol: bones and blendshapes of a VRM avatar, as OSC."""

import time
from operator import itemgetter

from livetrack.outputs.avatars.puppet import ARKIT, Act, Puppet
from livetrack.outputs.network import HostPort, datagram_socket
from livetrack.outputs.osc_encoding import BUNDLE, Template, element
from livetrack.outputs.packet import Packet
from livetrack.outputs.rotation import quaternion

# Each bone's place on its parent, in metres, for a receiver that does not keep the avatar's own
_BONES = {
    "Head": (0.0, 0.075, 0.01),
    "LeftEye": (-0.016, 0.06, 0.02),
    "RightEye": (0.016, 0.06, 0.02),
}
_EYE_GAIN = 1 / 3  # a VRM's large eyes are made to turn by about 10 degrees
_BROW_NOISE = 0.3  # the inner brows can seem this much higher than the outer in a blink
_VRM = (
    *("A", "I", "U", "E", "O", "Joy", "Angry", "Sorrow", "Fun", "Blink_L", "Blink_R"),
    *("LookUp", "LookDown", "LookLeft", "LookRight"),
)
_APPLY = element("/VMC/Ext/Blend/Apply", [])
# Loaded, calibrated, in the normal mode, and whether the face is tracked
_STATUS = [element("/VMC/Ext/OK", [1, 3, 0, tracked]) for tracked in (0, 1)]


class Vmc:
    """`shapes` is `arkit`, `vrm` or `both`."""

    def __init__(self, to: HostPort, shapes: str = "both") -> None:
        self.name, self._socket = f"VMC at {to}", datagram_socket(to)
        self._puppet, self._started = Puppet(), time.perf_counter()
        self._time = Template([("/VMC/Ext/T", [], 1)])
        self._bones = Template([("/VMC/Ext/Bone/Pos", [b, *at], 4) for b, at in _BONES.items()])
        self._vrm = None if shapes == "arkit" else _blend(_VRM)
        # The protocol asks for bundles of under 1,500 bytes, and these would fill two.
        halves = [] if shapes == "vrm" else [ARKIT[::2], ARKIT[1::2]]
        self._arkit = [(_blend(half), itemgetter(*half)) for half in halves]

    def send(self, packet: Packet) -> None:
        act = self._puppet.act(packet.message)
        clock = self._time.filled([time.perf_counter() - self._started])
        bundles = [_STATUS[bool(act and act.face)] + clock]
        if act:
            yaw, pitch = act.look
            # Unity's axes are ours reversed, so a turn has the same quaternion in both.
            eye = quaternion(_EYE_GAIN * yaw, _EYE_GAIN * pitch, 0)
            bundles[0] += self._bones.filled([*quaternion(*act.turn), *eye, *eye])
            if self._vrm:
                bundles[0] += self._vrm.filled(_vrm_levels(act))
            bundles += [template.filled(pick(act.levels)) for template, pick in self._arkit]
            bundles[-1] += _APPLY
        for bundle in bundles:
            self._socket.send(BUNDLE + bundle)

    def close(self) -> None:
        self._socket.close()


def _blend(names: tuple[str, ...]) -> Template:
    """A VRM's clips start with a capital, those of Perfect Sync too."""
    return Template([("/VMC/Ext/Blend/Val", [name[0].upper() + name[1:]], 1) for name in names])


def _vrm_levels(act: Act) -> list[float]:
    """In the order of `_VRM`. A receiver adds the vowels up, so together they stay within 1."""
    levels = act.levels
    jaw, round_ = levels["jawOpen"], levels["mouthPucker"]
    smile = (levels["mouthSmileLeft"] + levels["mouthSmileRight"]) / 2
    wide, teeth = smile * (1 - round_), max(levels["mouth_open"] - jaw, 0.0)
    outer_brows = max(levels["browOuterUpLeft"], levels["browOuterUpRight"])
    return [
        jaw * (1 - round_ - wide),
        teeth * wide,
        (1 - jaw) * round_,
        jaw * wide,
        jaw * round_,
        smile * jaw,
        min(levels["browDownLeft"], levels["browDownRight"]) * (1 - smile),
        max(levels["browInnerUp"] - outer_brows - _BROW_NOISE, 0.0) * (1 - smile),
        smile * (1 - jaw),
        levels["eyeBlinkLeft"],
        levels["eyeBlinkRight"],
        levels["eyeLookUpLeft"],
        levels["eyeLookDownLeft"],
        levels["eyeLookOutLeft"],
        levels["eyeLookInLeft"],
    ]
