"""Inverse-compositional alignment to a template that has appearance modes: equations 13 to 15."""

from typing import NamedTuple

import cv2
import numpy as np

from livetrack.shape.model import ShapeModel
from livetrack.shape.warp import PiecewiseAffine

_DARK = 16.0  # grey levels added before dividing by the local mean, to keep shadows quiet
_LIGHT_SPAN = (9, 9)
_BLUR = np.array([0.25, 0.5, 0.25], np.float32)

Gradients = tuple[np.ndarray, np.ndarray]


class Linearisation(NamedTuple):
    """What a Gauss-Newton step needs of the template."""

    rows: np.ndarray  # [J U]', weighted
    inverse: np.ndarray  # the rows of H^-1 that give dp


class Aligner:
    """What can be computed once for a shape model: the warp and its Jacobian."""

    def __init__(self, model: ShapeModel, side: int, modes: int) -> None:
        self.warp = PiecewiseAffine(model.reference.shape, model.triangles, side)
        self.moves, self.mode_variances = model.basis(modes)
        self._backwards = -self.moves.astype(np.complex64, order="C").view(np.float32)
        # dW/dp, in grid pixels; halved because the gradients are central differences
        flow = self.moves @ self.warp.barycentric.T / (2 * self.warp.pitch)
        self._flow_x, self._flow_y = flow.real.astype(np.float32), flow.imag.astype(np.float32)
        inside = self.warp.inside.reshape(side, side).astype(np.float32)
        self.mask = cv2.erode(inside, np.ones((3, 3)), borderValue=0).ravel()

    @staticmethod
    def smoothed(crop: np.ndarray) -> np.ndarray:
        """A grey crop, blurred to the grid's scale."""
        return cv2.sepFilter2D(crop, cv2.CV_32F, _BLUR, _BLUR, delta=_DARK)

    def texture(self, smoothed: np.ndarray, shape: np.ndarray) -> np.ndarray:
        """x(W(p)), as contrast against the local mean, which a change of light leaves alone."""
        positions = self.warp.positions(shape)
        warped: np.ndarray = cv2.remap(
            smoothed, positions, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
        )
        warped = warped.reshape(self.warp.side, -1)
        warped /= cv2.blur(warped, _LIGHT_SPAN)
        warped -= 1
        return warped.ravel()

    def gradients(self, texture: np.ndarray) -> Gradients:
        """Central differences across and down the grid."""
        grid = texture.reshape(self.warp.side, -1)
        return cv2.Sobel(grid, -1, 1, 0, ksize=1).ravel(), cv2.Sobel(
            grid, -1, 0, 1, ksize=1
        ).ravel()

    def linearise(
        self, gradients: Gradients, basis: np.ndarray, weights: np.ndarray, precision: np.ndarray
    ) -> Linearisation:
        """For steps on |weights (x(W(p)) - y - U dv)|^2, in dp and dv together.

        `gradients` are the template y's, and `basis` is U'. `precision` is the prior on (dp, dv),
        in units of the texture's noise variance.
        """
        count = len(self.moves)
        rows = np.empty((count + len(basis), len(weights)), np.float32)
        # J' = (grad y . dW/dp)', one row for each shape parameter
        jacobian = np.multiply(self._flow_x, gradients[0] * weights, out=rows[:count])
        jacobian += self._flow_y * (gradients[1] * weights)
        np.multiply(basis, weights, out=rows[count:])
        # H = [J U]'[J U] + prior. It is not constant, whatever the paper says: y changes with v.
        hessian = (rows @ rows.T).astype(np.float64)
        hessian.flat[:: len(hessian) + 1] += precision
        inverse = cv2.invert(hessian, None, cv2.DECOMP_CHOLESKY)[1][:count].astype(np.float32)
        return Linearisation(rows, inverse)

    @staticmethod
    def solve(residual: np.ndarray, linearisation: Linearisation) -> np.ndarray:
        """One Gauss-Newton step in the shape parameters, given the weighted x(W(p)) - y."""
        # (dp, dv) = H^-1 [J U]' (x(W(p)) - y)
        return linearisation.inverse.dot(linearisation.rows.dot(residual))

    def moved(self, shape: np.ndarray, step: np.ndarray) -> np.ndarray:
        """The complex landmarks after a step."""
        # W(p) <- W(p) o W(dp)^-1
        return self.warp.compose(shape, step.dot(self._backwards).view(np.complex64))

    @staticmethod
    def left_by(step: np.ndarray, residual: np.ndarray, linearisation: Linearisation) -> np.ndarray:
        """The residual that moving by a step does not remove."""
        return residual - step.dot(linearisation.rows[: len(step)])
