"""A head mouse. Usage: head_pointer.py [ENDPOINT]. It needs `pip install pynput`.

Face the middle of the screen as it starts. Hold your mouth open to press the button, and raise
your brows for a second to centre the pointer again.
"""

import sys

from pynput.mouse import Button, Controller

import livetrack

SCREEN = (1920, 1080)

mouse, pointer = Controller(), livetrack.Pointer(SCREEN, dwell=None)
button = livetrack.Switch("jawOpen", press=0.4, release=0.2)
centre = livetrack.Switch("browInnerUp", hold=1.0)
try:
    for result in livetrack.subscribe(*sys.argv[1:]):
        if centre.update(result) == "press":
            pointer.recentre()
        mouse.position = pointer.update(result)
        match button.update(result):
            case "press":
                mouse.press(Button.left)
                print("click at", mouse.position)
            case "release":
                mouse.release(Button.left)
        if result.status == "ended":
            break
finally:
    if button.pressed:
        mouse.release(Button.left)
