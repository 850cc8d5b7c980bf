"""Move the mouse with your head, and click with a blink. Usage: head_pointer.py [ENDPOINT]

It needs `pip install pynput`. Face the middle of the screen as it starts; a nod centres it again.
"""

import sys

from pynput.mouse import Button, Controller

import livetrack

MIDDLE = (960, 540)
PIXELS_PER_DEGREE = 50

mouse, ahead = Controller(), None
for result in livetrack.subscribe(*sys.argv[1:]):
    if result.status == "ended":
        break
    if not result.faces:
        continue
    pose, signals = result.faces[0].pose, result.faces[0].signals
    names = {event.name for event in result.events}
    if ahead is None or "nod" in names:
        ahead = pose
    if "blink" in names:
        mouse.click(Button.left)
        print("click at", mouse.position)
    elif (signals["blink_left"] or 0) < 0.3:  # hold still while the eyes are shut
        mouse.position = (
            round(MIDDLE[0] - PIXELS_PER_DEGREE * (pose.yaw - ahead.yaw)),
            round(MIDDLE[1] - PIXELS_PER_DEGREE * (pose.pitch - ahead.pitch)),
        )
