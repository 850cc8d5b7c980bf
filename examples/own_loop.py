"""Drive the tracker from your own OpenCV loop. Usage: own_loop.py [VIDEO]"""

import sys

import cv2

import livetrack

video = sys.argv[1] if len(sys.argv) > 1 else None
capture, tracker = cv2.VideoCapture(video or 0), livetrack.Tracker()
while (frame := capture.read()[1]) is not None:
    t = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 if video else None  # None is now
    for face in tracker.update(frame, t).faces:
        x, y = face.landmarks[30]
        print(f"face {face.id}: nose at ({x:.0f}, {y:.0f}), yaw {face.pose.yaw:.0f}")
