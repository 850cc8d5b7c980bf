import numpy as np
import pytest

import livetrack
from livetrack.detector.model import SHIPPED


def rewritten(path, **changes):
    np.savez(path, **dict(np.load(SHIPPED)) | changes)
    return path


def test_the_shipped_model_is_small_and_has_its_card():
    assert SHIPPED.stat().st_size < 5e6
    card = SHIPPED.with_name("README.md").read_text(encoding="utf-8")
    assert all(source in card for source in ("FairFace", "ICT-FaceKit", "MediaPipe", "Digits"))
    assert "USC Institute" in SHIPPED.with_name("NOTICE").read_text(encoding="utf-8")


def test_a_copy_gives_the_same_landmarks(tmp_path, portrait):
    copied = livetrack.detect(portrait, model=rewritten(tmp_path / "modèle.npz"))
    np.testing.assert_array_equal(copied[0].landmarks, livetrack.detect(portrait)[0].landmarks)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 5}, "format version 5"),
        ({"finder": np.zeros(99, np.uint8)}, "damaged"),
        ({"mean": np.zeros(3, complex)}, "damaged"),
        ({"identity_basis": np.zeros((4, 4))}, "damaged"),
        ({"kind": "oracle"}, "damaged"),
        ({"crop_size": 64}, "damaged"),
        ({"mean": np.array([print], object)}, "damaged"),
    ],
)
def test_a_wrong_model_is_refused(tmp_path, changes, cause):
    with pytest.raises(livetrack.ModelError, match=cause):
        livetrack.Tracker(rewritten(tmp_path / "model.npz", **changes))


@pytest.mark.parametrize("seed", range(6))
def test_a_cut_or_corrupted_file_is_refused(tmp_path, seed):
    contents = bytearray(SHIPPED.read_bytes())
    at = np.random.default_rng(seed).integers(5000, len(contents) - 5000)
    contents[at : None if seed % 2 else at + 4] = b"oops"
    (tmp_path / "model.npz").write_bytes(contents)
    with pytest.raises(livetrack.ModelError, match="damaged"):
        livetrack.Tracker(tmp_path / "model.npz")
