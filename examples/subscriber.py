"""Print each face that `livetrack run` publishes. Usage: subscriber.py [ENDPOINT ...]"""

import sys

import livetrack

for result in livetrack.subscribe(*sys.argv[1:]):
    if result.status == "ended":
        break
    for face in result.faces:
        x, y = face.landmarks[30]
        print(f"face {face.id}: nose at ({x:.0f}, {y:.0f}), mouth {face.slow['mouth'].round(1)}")
