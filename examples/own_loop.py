"""Drive the tracker from your own loop. Usage: own_loop.py [SOURCE]"""

import sys

import livetrack

tracker = livetrack.Tracker()
for frame, t in livetrack.frames(sys.argv[1] if len(sys.argv) > 1 else "demo"):
    for face in tracker.update(frame, t).faces:
        x, y = face.landmarks[30]
        print(f"{t:.2f} s, face {face.id}: nose at ({x:.0f}, {y:.0f})")
