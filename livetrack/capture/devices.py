"""The cameras that are plugged into this machine, and the permission to use them."""

import sys
from collections import Counter
from typing import Any, NamedTuple

import cv2

from livetrack.errors import SourceError

SYSTEM = sys.platform
_UNDECIDED, _AUTHORIZED = 0, 3  # of macOS's AVAuthorizationStatus
_VIDEO, _MUXED = "vide", "muxx"  # of its AVMediaType


class Device(NamedTuple):
    name: str
    back_end: int
    number: int  # the back end's own index, which VideoCapture takes


def plugged_in() -> dict[int, Device]:
    """By the index that users give. On Linux, that is the N of /dev/videoN."""
    if SYSTEM != "win32":
        found = _listed(cv2.CAP_AVFOUNDATION if SYSTEM == "darwin" else cv2.CAP_V4L2)
        return {device.number: device for device in found}
    # DirectShow lists the same cameras in an order of its own, and also virtual ones such as OBS's.
    found = _listed(cv2.CAP_MSMF)
    unmatched = Counter(device.name for device in found)
    for device in _listed(cv2.CAP_DSHOW):
        unmatched[device.name] -= 1
        if unmatched[device.name] < 0:
            found.append(device)
    return dict(enumerate(found))


def _listed(back_end: int) -> list[Device]:
    # OpenCV has a list of its own since 5.1, but MediaPipe may install an older one over it.
    if hasattr(cv2.videoio_registry, "enumerateDevices"):
        found = cv2.videoio_registry.enumerateDevices(back_end)
        names = {each.cam_idx: each.cam_name for each in found}
    elif back_end == cv2.CAP_AVFOUNDATION:
        # OpenCV's own query. cv2-enumerate-cameras asks for other types, so its indices can differ.
        of_type = _capture_device().devicesWithMediaType_
        ordered = sorted([*of_type(_VIDEO), *of_type(_MUXED)], key=lambda each: each.uniqueID())
        names = {index: str(each.localizedName()) for index, each in enumerate(ordered)}
    else:
        from cv2_enumerate_cameras import enumerate_cameras

        names = {each.index: each.name for each in enumerate_cameras(back_end)}
    return [Device(names[index], back_end, index) for index in sorted(names)]


def ask_for_access() -> None:
    """macOS shows its question only to the main thread, and cameras are read by another."""
    if _access() == _UNDECIDED:
        # OpenCV asks before it looks at the index, so no camera's light comes on.
        cv2.VideoCapture(-1, cv2.CAP_AVFOUNDATION).release()


def check_access() -> None:
    """Without access, OpenCV would print its own complaint at every try."""
    access = _access()
    if access == _UNDECIDED:
        raise SourceError("macOS is asking whether this program may use the camera")
    if access != _AUTHORIZED:
        raise SourceError(
            "macOS denies access to the camera: allow it for the terminal, "
            "in System Settings > Privacy & Security > Camera"
        )


def _access() -> int:
    if SYSTEM != "darwin":
        return _AUTHORIZED
    return _capture_device().authorizationStatusForMediaType_(_VIDEO)


def _capture_device() -> Any:
    from AVFoundation import AVCaptureDevice

    return AVCaptureDevice
