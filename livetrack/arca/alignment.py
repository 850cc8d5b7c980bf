"""Inverse-compositional alignment to a template that has appearance modes: equations 13 to 15."""

import cv2
import numpy as np
from scipy.linalg import lapack

from livetrack.shape.model import ShapeModel
from livetrack.shape.warp import PiecewiseAffine

_DARK = 16.0  # grey levels added before dividing by the local mean, to keep shadows quiet
_LIGHT_SPAN = (9, 9)
_BLUR = np.array([0.25, 0.5, 0.25], np.float32)

Gradients = tuple[np.ndarray, np.ndarray]


class Aligner:
    """What can be computed once for a shape model: the warp and its Jacobian."""

    def __init__(self, model: ShapeModel, side: int, modes: int) -> None:
        self.warp = PiecewiseAffine(model.reference.shape, model.triangles, side)
        self.moves, self.mode_variances = model.basis(modes)
        # dW/dp, in grid pixels; halved because the gradients are central differences
        flow = self.moves @ self.warp.barycentric.T / (2 * self.warp.pitch)
        self._flow_x, self._flow_y = flow.real.astype(np.float32), flow.imag.astype(np.float32)
        inside = self.warp.inside.reshape(side, side).astype(np.float32)
        self.mask = cv2.erode(inside, np.ones((3, 3)), borderValue=0).ravel()

    @staticmethod
    def prepare(crop: np.ndarray) -> np.ndarray:
        """A grey crop, blurred to the grid's scale."""
        return cv2.sepFilter2D(crop, cv2.CV_32F, _BLUR, _BLUR, delta=_DARK)

    def texture(self, prepared: np.ndarray, shape: np.ndarray) -> np.ndarray:
        """x(W(p)), as contrast against the local mean, which a change of light leaves alone."""
        positions = self.warp.positions(shape)
        warped: np.ndarray = cv2.remap(
            prepared, positions, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE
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

    def jacobian(self, gradients: Gradients, out: np.ndarray) -> np.ndarray:
        """J' = (grad y . dW/dp)', one row for each shape parameter."""
        np.multiply(self._flow_x, gradients[0], out=out)
        out += self._flow_y * gradients[1]
        return out

    def step(
        self,
        shape: np.ndarray,
        residual: np.ndarray,
        gradients: Gradients,
        basis: np.ndarray,
        weights: np.ndarray,
        precision: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """One Gauss-Newton step on |weights (x(W(p)) - y - U dv)|^2, in dp and dv together.

        `residual` is x(W(p)) - y at `shape`, `gradients` are the template y's, and `basis` is U'.
        `precision` is the prior on (dp, dv), in units of the texture's noise variance.
        Returns the new shape, and the weighted residual that moving there does not remove.
        """
        count = len(self.moves)
        rows = np.empty((count + len(basis), len(residual)), np.float32)
        jacobian = self.jacobian((gradients[0] * weights, gradients[1] * weights), rows[:count])
        np.multiply(basis, weights, out=rows[count:])
        residual = residual * weights
        # H = [J U]'[J U] + prior. It is not constant, whatever the paper says: y changes with v.
        hessian = (rows @ rows.T).astype(np.float64)
        hessian.flat[:: len(hessian) + 1] += precision
        # (dp, dv) = H^-1 [J U]' (x(W(p)) - y)
        dp = lapack.dposv(hessian, rows.dot(residual))[1][:count]
        residual -= dp.astype(np.float32).dot(jacobian)
        # W(p) <- W(p) o W(dp)^-1
        return self.warp.compose(shape, -dp.dot(self.moves)), residual
