"""What real rooms and cameras do to a picture."""

import cv2
import numpy as np

from tools import data

Rng = np.random.Generator


def to_grey(image: np.ndarray, rng: Rng) -> np.ndarray:
    """Usually OpenCV's grey; sometimes another mix, as coloured or infrared light gives."""
    if rng.random() < 0.6:
        return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    return cv2.transform(image, rng.dirichlet((1, 1, 1.5))[None])


def relight(grey: np.ndarray, rng: Rng) -> np.ndarray:
    """Gamma, soft patches of light and a shadow's edge. Returns floats."""
    size = len(grey)
    lit: np.ndarray = cv2.LUT(
        grey, 255 * np.linspace(0, 1, 256, dtype="f4") ** float(rng.lognormal(0, 0.3))
    )
    if rng.random() < 0.5:
        lit *= cv2.resize(rng.lognormal(-0.1, 0.35, (3, 3)).astype("f4"), (size, size))
    if rng.random() < 0.2:
        axis = np.linspace(-1, 1, size, dtype="f4")
        across, down = rng.normal(0, (8, 4)).tolist()
        edge = np.tanh(across * (axis - rng.uniform(-0.4, 0.4)) + down * axis[:, None])
        lit *= 1 - rng.uniform(0.1, 0.42) * (1 + edge)
    return lit


def through_camera(lit: np.ndarray, rng: Rng, blur: float = 1.0) -> np.ndarray:
    """Defocus or motion blur, low exposure, noise and JPEG. Returns uint8."""
    kind = rng.random()
    if kind < 0.22:
        lit = cv2.GaussianBlur(lit, (0, 0), blur * rng.uniform(0.4, 1.4))
    elif kind < 0.32:
        x, y = np.rint(rng.uniform(-4, 4, 2) * blur).astype(int).tolist()
        streak = np.zeros((9, 9), "f4")
        cv2.line(streak, (4 - x, 4 - y), (4 + x, 4 + y), 1.0)
        lit = cv2.filter2D(lit, -1, streak / streak.sum())
    gain = rng.uniform(0.12, 0.5) if rng.random() < 0.15 else rng.uniform(0.6, 1.1)
    lit = lit * gain
    if rng.random() < 0.5:
        lit += rng.standard_normal(lit.shape, "f4") * (rng.uniform(0, 6) * gain**0.5)
    grey = np.clip(lit, 0, 255).astype(np.uint8)
    if rng.random() < 0.15:
        packed = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))))
        grey = np.asarray(cv2.imdecode(packed[1], cv2.IMREAD_GRAYSCALE))
    return grey


def blend(under: np.ndarray, over: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    return cv2.blendLinear(over, under, alpha, 1 - alpha)


def _flat_hand(rng: Rng) -> np.ndarray:
    """Grey and alpha of shaded fingers held together: the photographed hands all spread theirs."""
    y, x = np.mgrid[:100, :100].astype("f4")
    width, fan = rng.uniform(4.5, 6.5), rng.uniform(0, 0.12)
    depth = np.clip(1 - ((x - 50) / (4.2 * width)) ** 2 - ((y - 78) / 28) ** 2, 0, 0.6)
    for finger in (-1.5, -0.5, 0.5, 1.5):
        tip = rng.uniform(8, 20) + 5 * abs(finger)
        across = x - 50 - finger * (1.8 * width + fan * (70 - y))
        along = np.maximum(tip - y, 0) + np.maximum(y - 72, 0)
        depth = np.maximum(depth, 1 - (across**2 + along**2) / width**2)
    relief = np.sqrt(depth)
    shading = 1 + rng.uniform(0.2, 0.8) * (relief - 1) + rng.normal(0, 0.4) * np.gradient(relief)[1]
    shading *= cv2.resize(rng.lognormal(0, 0.12, (4, 4)), (100, 100), interpolation=cv2.INTER_CUBIC)
    shading *= cv2.resize(rng.lognormal(0, 0.04, (40, 16)), (100, 100))
    return np.dstack([np.clip(150 * shading, 0, 255), 255 * (depth > 0)]).astype(np.uint8)


class Clutter:
    """Things that are not faces: rooms, streets and hands."""

    def __init__(self) -> None:
        paths = data.pictures("no-faces", held_out=False)
        self._scenes = [data.read(path, cv2.IMREAD_GRAYSCALE) for path in paths]
        self._hands = [self._cut_out(data.read(path)) for path in data.pictures("occluders")]
        rng = np.random.default_rng(0)
        self._hands += [_flat_hand(rng) for _ in self._hands]

    @staticmethod
    def _cut_out(hand: np.ndarray) -> np.ndarray:
        """Grey and alpha. The hands lie on a colourless ground."""
        saturation = cv2.GaussianBlur(cv2.cvtColor(hand, cv2.COLOR_BGR2HSV)[..., 1], (0, 0), 0.8)
        alpha = cv2.erode(cv2.threshold(saturation, 0, 255, cv2.THRESH_OTSU)[1], np.ones((2, 2)))
        return np.dstack([cv2.cvtColor(hand, cv2.COLOR_BGR2GRAY), alpha])

    def scene(self, size: int, rng: Rng, zoom: tuple[float, float] = (0.5, 3.0)) -> np.ndarray:
        image = self._scenes[rng.integers(len(self._scenes))]
        middle = rng.uniform(0.2, 0.8, 2) * image.shape[::-1]
        scale = np.exp(rng.uniform(*np.log(zoom)))
        matrix: np.ndarray = cv2.getRotationMatrix2D(middle.tolist(), rng.normal(0, 15), scale)
        matrix[:, 2] += size / 2 - middle
        return cv2.warpAffine(image, matrix, (size, size), borderMode=cv2.BORDER_REFLECT)

    def cover(
        self, grey: np.ndarray, at: complex, span: float, rng: Rng
    ) -> tuple[np.ndarray, np.ndarray]:
        """Paste a hand or an object about `span` across. Returns the picture and the alpha."""
        size = len(grey)
        if rng.random() < 0.7:
            hand = self._hands[rng.integers(len(self._hands))]
            matrix: np.ndarray = cv2.getRotationMatrix2D((50, 55), rng.normal(0, 60), span / 45)
            matrix[:, 2] += (at.real - 50, at.imag - 55)
            thing, mask = cv2.split(cv2.warpAffine(hand, matrix, (size, size)))
            # A hand is usually about as bright as its owner's face.
            skin = grey[size // 3 : -size // 3, size // 3 : -size // 3].mean()
            gain = skin * rng.uniform(0.8, 1.3) / max(cv2.mean(thing, mask)[0], 1)
            thing = cv2.convertScaleAbs(thing, alpha=gain)
        else:
            thing, mask = self.scene(size, rng, zoom=(1, 8)), np.zeros_like(grey)
            sides = (span * rng.uniform(0.4, 1.0, 2)).tolist()
            box = ((at.real, at.imag), sides, rng.uniform(0, 180))
            if rng.random() < 0.5:
                cv2.ellipse(mask, box, 255, -1)
            else:
                cv2.fillConvexPoly(mask, cv2.boxPoints(box).astype(np.int32), 255)
        alpha = cv2.blur(mask, (2, 2)).astype("f4") / 255
        return blend(grey, thing, alpha), alpha
