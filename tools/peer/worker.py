"""Answers pickled requests on standard input, under the peer's Python, which lacks livetrack."""

import os
import pickle
import time

import cv2
import mediapipe
import numpy as np


def main() -> None:
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # MediaPipe's own chatter must not reach the replies
    mesh = None
    requests = os.fdopen(0, "rb")
    while requests.peek(1):
        options, frames = pickle.load(requests)
        if options is not None:
            if mesh is not None:
                mesh.close()
            mesh = mediapipe.solutions.face_mesh.FaceMesh(**options)
        assert mesh is not None
        found, wall = [], []
        cpu_start = time.process_time()
        for frame in frames:
            start = time.perf_counter()
            found.append(mesh.process(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)).multi_face_landmarks)
            wall.append(time.perf_counter() - start)
        cpu = time.process_time() - cpu_start
        meshes = [
            _in_pixels(faces or [], frame) for faces, frame in zip(found, frames, strict=True)
        ]
        pickle.dump((meshes, wall, cpu), replies)
        replies.flush()


def _in_pixels(faces: list, frame: np.ndarray) -> list[np.ndarray]:
    height, width = frame.shape[:2]
    return [
        np.array([(p.x, p.y, p.z) for p in face.landmark]) * (width, height, width) - (0.5, 0.5, 0)
        for face in faces
    ]


if __name__ == "__main__":
    main()
