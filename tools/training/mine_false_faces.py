"""Collect what the model so far takes for a face in pictures that hold none."""

import cv2
import numpy as np

from livetrack.detector.locate import look
from livetrack.detector.model import load_model
from livetrack.shape.crop import cut
from livetrack.shape.similarity import Similarity
from tools import data
from tools.training.faces import CROP, FALSE_FACES, MARGIN

PRESENCE = 0.1


def main() -> None:
    model, crops = load_model(None), []
    with_margin = Similarity(1, -MARGIN * (1 + 1j))
    for path in data.pictures("no-faces", held_out=False):
        image = data.read(path)
        for variant in (image, cv2.flip(image, 0), 255 - cv2.transpose(image)):
            for proposal in model.finder.scan_all(variant)[:3]:
                first = look(model, variant, proposal.placement(model.crop_size))
                if first.reading.presence > PRESENCE:
                    placement = model.reference.onto(first.shape).after(with_margin)
                    crops.append(cut(variant, placement, CROP + 2 * MARGIN))
    np.save(FALSE_FACES, crops)
    print(f"found {len(crops)}")


if __name__ == "__main__":
    main()
