"""What the checking clips' faces are doing. Model-labelled from the frames, before any tracking.

Each frame has the names that are high, and those that are low. `*` stands for both sides.
"""

from collections.abc import Iterator

_REST = "smile mouth_open blink_* brow_* jawOpen mouthPucker mouthSmile* browInnerUp"
_CALM = "browDown* browOuterUp* eyeBlink* eyeWide* mouthLeft mouthRight"
_AHEAD = "eyeLookIn* eyeLookOut* eyeLookUp* eyeLookDown*"
_LEFT, _RIGHT = "eyeLookOutLeft eyeLookInRight", "eyeLookInLeft eyeLookOutRight"
_SMILE, _SHUT, _GAPE = "smile mouthSmile*", "blink_* eyeBlink*", "mouth_open jawOpen"

_TABLE = {
    "singing.mp4": {
        0: ("", f"{_GAPE} smile blink_* {_AHEAD}"),
        64: ("mouthPucker", "smile"),
        80: ("jawOpen browInnerUp eyeWide*", "smile"),
        96: (f"{_GAPE} eyeWide* brow_*", "smile blink_*"),
        112: (f"{_LEFT} jawOpen", _RIGHT),
        160: ("brow_left browOuterUpLeft", "brow_right"),
        176: ("brow_right browOuterUpRight", "brow_left"),
        224: (_SHUT, "eyeWide*"),
        240: (_RIGHT, _LEFT),
        272: (_LEFT, _RIGHT),
        288: (_RIGHT, _LEFT),
        352: ("browInnerUp jawOpen", "smile"),
        384: ("browDownLeft", "brow_left"),
        400: ("browDownRight", "brow_right"),
        432: ("browInnerUp", "browDown*"),
    },
    "smirks.mp4": {
        0: ("", _REST),
        10: ("mouthSmileLeft mouthLeft", "mouthSmileRight mouthRight"),
        50: ("mouthRight", "mouthLeft mouthSmileLeft"),
        90: (_SMILE, _GAPE),
        120: ("", f"{_SMILE} {_GAPE}"),
        160: ("mouthSmileLeft", "mouthSmileRight"),
        190: ("", f"{_REST} {_CALM}"),
        210: ("mouthSmileRight", "mouthLeft"),
        240: (_SMILE, "mouthPucker"),
    },
    "hd.mp4": {116: ("", f"{_REST} {_CALM}")},
    "desk.mp4": {
        45: ("", f"{_REST} {_CALM}"),
        70: ("brow_* browOuterUp* browInnerUp", f"{_GAPE} browDown*"),
        120: ("brow_* eyeWide*", "smile"),
        245: ("brow_*", "blink_*"),
        295: (_GAPE, "smile"),
        320: ("", _REST),
        345: (_GAPE, "smile"),
    },
    "phone-upright.mp4": {
        0: ("", _REST),
        80: (_SHUT, "smile"),
        120: ("brow_* browInnerUp", "blink_*"),
        140: ("mouthPucker", "smile"),
        220: (_SMILE, "mouthPucker"),
        260: ("", f"smile {_GAPE}"),
        280: (_SMILE, _GAPE),
        300: ("mouthPucker", "smile"),
        320: (_SMILE, "blink_*"),
    },
    "talking.mp4": {
        880: ("", _REST),
        1320: (_SMILE, _GAPE),
        1760: (_SHUT, "smile"),
        2640: (_SMILE, "blink_*"),
        3520: ("", f"{_REST} {_CALM} {_AHEAD}"),
        3960: (_SMILE, "mouthPucker"),
    },
    "hand-over-face.mp4": {
        0: ("eyeLookDown*", f"smile {_GAPE} eyeLookUp*"),
        80: (f"{_SHUT} browDown*", "brow_*"),
        160: ("eyeLookUp*", "eyeLookDown* blink_*"),
        320: (f"{_SMILE} eyeLookUp*", "blink_*"),
    },
}


def rows() -> Iterator[tuple[str, int, str, bool]]:
    """The clip, the frame, the signal or blendshape, and whether it is high."""
    for clip, frames in _TABLE.items():
        for frame, (high, low) in frames.items():
            for names, is_high in ((high, True), (low, False)):
                for name in names.split():
                    sides = ("left", "right") if "_" in name else ("Left", "Right")
                    for each in dict.fromkeys(name.replace("*", side) for side in sides):
                        yield clip, frame, each, is_high
