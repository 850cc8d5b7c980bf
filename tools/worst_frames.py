"""Lay out a clip's worst frames as one contact sheet.

livetrack's landmarks are green, or red where hidden. MediaPipe's, if asked for, are yellow.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

import livetrack
from livetrack.outputs.drawing import draw
from livetrack.shape.similarity import as_points
from tools.benchmark.common import NO_FACE, disagreement, first_shapes, peer_tracked, tracked

CELL, COLUMNS = 300, 6


def badness(clip: str, against_peer: bool) -> np.ndarray:
    """Infinite where a face is missing."""
    if against_peer:
        no_peer = np.isnan(peer_tracked(clip)[:, 0])
        return np.where(no_peer, -1, np.nan_to_num(disagreement(clip), nan=np.inf))
    return np.array([1 - r.faces[0].confidence if r.faces else np.inf for r in tracked(clip)])


def worst(scores: np.ndarray, count: int) -> list[int]:
    """Frame numbers, kept apart so that one bad moment does not fill the sheet."""
    apart, chosen = max(1, len(scores) // (4 * count)), list[int]()
    for number in np.argsort(-scores, kind="stable").tolist():
        if len(chosen) < count and all(abs(number - other) >= apart for other in chosen):
            chosen.append(number)
    return chosen


def cell(frame: np.ndarray, result: livetrack.Result, theirs: np.ndarray, label: str) -> np.ndarray:
    points = as_points(np.append(first_shapes([result])[0], theirs))
    points = points[np.isfinite(points[:, 0])]
    low, high = (
        (points.min(axis=0), points.max(axis=0))
        if len(points)
        else (np.zeros(2), frame.shape[1::-1])
    )
    scale = CELL / (high - low).max() / (1.5 if len(points) else 1)
    shift = CELL / 2 - scale * (low + high) / 2
    picture = cv2.warpAffine(frame, np.column_stack([scale * np.eye(2), shift]), (CELL, CELL))
    for point in as_points(theirs[np.isfinite(theirs)]) * scale + shift:
        cv2.circle(picture, np.rint(point).astype(int).tolist(), 2, (0, 255, 255), -1)
    picture = draw(
        picture, [replace(f, landmarks=f.landmarks * scale + shift) for f in result.faces]
    )
    cv2.rectangle(picture, (0, 0), (CELL, 20), (0, 0, 0), -1)
    return cv2.putText(picture, label, (4, 15), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clip", type=Path)
    parser.add_argument("sheet", type=Path, help="the picture to write")
    parser.add_argument("--rows", type=int, default=3)
    parser.add_argument(
        "--peer", action="store_true", help="rank by distance from MediaPipe, not by confidence"
    )
    options = parser.parse_args()
    clip = str(options.clip.absolute())
    scores = badness(clip, options.peer)
    chosen = worst(scores, options.rows * COLUMNS)
    sheet = np.zeros((options.rows * CELL, COLUMNS * CELL, 3), np.uint8)
    for number, (frame, _) in enumerate(livetrack.frames(clip)):
        if number in chosen:
            top, left = (CELL * place for place in divmod(chosen.index(number), COLUMNS))
            theirs = peer_tracked(clip)[number] if options.peer else NO_FACE
            label = f"frame {number}: " + (
                "no face" if np.isinf(scores[number]) else f"{scores[number]:.2f}"
            )
            sheet[top : top + CELL, left : left + CELL] = cell(
                frame, tracked(clip)[number], theirs, label
            )
    cv2.imwrite(str(options.sheet), sheet)


if __name__ == "__main__":
    main()
