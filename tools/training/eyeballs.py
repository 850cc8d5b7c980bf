"""Drawn eyeballs, whose gaze is known exactly."""

import cv2
import numpy as np

from tools.training.drawing import Rng, blurred, paint

_RADIUS = 0.118  # of an eyeball, in eye distances


class Eyeballs:
    """How one person's eyes look, and the (3,) unit vector along which they gaze."""

    def __init__(self, yaw: float, down: float, skin: float, rng: Rng) -> None:
        level = np.cos(down)
        self.ahead = np.array([np.sin(yaw) * level, np.sin(down), -np.cos(yaw) * level])
        self._white = np.clip(skin * rng.uniform(0.85, 1.4) + rng.uniform(0, 50), 40, 240)
        self._iris = self._white * rng.uniform(0.08, 0.6) ** 1.3
        self._iris_radius, self._pupil = rng.normal(0.064, 0.004), rng.uniform(0.25, 0.6)
        self._glint_at = rng.normal(0, 0.3, 2)
        self._glint = rng.uniform(0, 250) * (rng.random() < 0.5)
        self._softness = rng.uniform(0.5, 1.3)

    def iris(self, between_corners: np.ndarray) -> np.ndarray:
        """(5, 3) on the shape: its centre, and four points on its rim."""
        ball = between_corners + np.array([0.005 * np.sign(between_corners[0]), -0.014, 0.08])
        across = np.cross([0, -1, 0], self.ahead) / np.hypot(self.ahead[0], self.ahead[2])
        up = np.cross(self.ahead, across)
        rim = np.array([np.zeros(3), across, up, -across, -up])
        return ball + _RADIUS * self.ahead + self._iris_radius * rim

    def draw(
        self,
        image: np.ndarray,
        opening: np.ndarray,
        centre: np.ndarray,
        gaze: np.ndarray,
        size: float,
        light: float,
    ) -> None:
        """Fill the mask `opening`. The iris is a disc that faces along `gaze`."""
        x, y, width, height = cv2.boundingRect(opening.astype(np.uint8))
        if not width:
            return
        box = np.s_[max(0, y - 4) : y + height + 4, max(0, x - 4) : x + width + 4]
        mask, radius = opening[box].astype("f4"), self._iris_radius * size
        dy, dx = np.indices(mask.shape)
        dx, dy = dx + box[1].start - centre[0], dy + box[0].start - centre[1]
        far = np.sqrt(dx**2 + dy**2 + ((dx * gaze[0] + dy * gaze[1]) / max(0.25, -gaze[2])) ** 2)
        ball = np.full(mask.shape, self._white, "f4")
        shading = (1.1 - 0.55 * (far / radius) ** 4).clip(0.4)
        paint(ball, self._iris * shading, (radius - far + 0.5).clip(0, 1))
        paint(ball, 0.35 * self._iris, (self._pupil * radius - far + 0.5).clip(0, 1))
        ball *= light
        from_glint = np.hypot(dx / radius - self._glint_at[0], dy / radius - self._glint_at[1])
        ball += self._glint * np.exp(-(from_glint**2) / 0.05)
        ball *= 0.25 + 0.75 * blurred(np.roll(mask, 1, 0), 0.3 * radius) ** 1.3  # the lids' shadow
        paint(image[box], blurred(ball, self._softness), blurred(mask, 0.6))
