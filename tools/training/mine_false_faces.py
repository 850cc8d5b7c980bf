"""Collect what the exported model is tempted to take for a face in pictures that hold none."""

import time
from collections.abc import Iterator

import cv2
import numpy as np

from livetrack.detector.locate import Locator
from livetrack.detector.model import load_model
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity
from tools.training.clutter import clutter
from tools.training.degrade import degraded
from tools.training.drawing import Rng
from tools.training.train_face import FALSE_FACES, MARGIN

_PRESENCE = 0.03
_VIEWS, _PROPOSALS = 8, 8  # of each picture; of each view


def false_faces(locator: Locator, picture: np.ndarray, rng: Rng) -> Iterator[np.ndarray]:
    """Crops with a margin: as the finder frames them, and as the face network then does."""
    model, with_margin = locator.model, Similarity(1, -MARGIN * (1 + 1j))
    for view in range(_VIEWS):
        image = np.rot90(picture, view // 2)[:, :: -1 if view % 2 else 1]
        if rng.random() < 0.3:  # anything symmetric looks a little like a face
            half = image[:, : int(image.shape[1] * rng.uniform(0.2, 0.6))]
            image = np.hstack([half, half[:, ::-1]] * int(rng.integers(1, 3)))
        zoom = rng.uniform(0.7, 1.6)
        image = cv2.resize(255 - image if rng.random() < 0.25 else image, None, None, zoom, zoom)
        image = degraded(image, rng) if image.size < 1e6 and rng.random() < 0.3 else image
        for proposal in model.finder.scan_all(image)[:_PROPOSALS]:
            first = locator.search(image, proposal.similarity(model.crop_size))
            for look in (
                (first, locator.fit(image, first))
                if first.measurement.presence > _PRESENCE / 4
                else ()
            ):
                if look.measurement.presence > _PRESENCE:
                    yield cut(
                        image, look.similarity.after(with_margin), model.crop_size + 2 * MARGIN
                    )


def main() -> None:
    cv2.setNumThreads(1)
    locator, rng = Locator(load_model(None)), np.random.default_rng()
    crops = [crop for photo in clutter().photos for crop in false_faces(locator, photo, rng)]
    FALSE_FACES.mkdir(exist_ok=True)
    np.save(FALSE_FACES / f"{time.time():.0f}.npy", crops)
    print(f"found {len(crops)}")


if __name__ == "__main__":
    main()
