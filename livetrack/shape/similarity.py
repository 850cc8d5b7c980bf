"""Similarity transforms. A point (x, y) is the complex number x + iy, so each is z -> az + b."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np


def clamp(value: float, low: float, high: float) -> float:
    """In a quarter of the time of min and max."""
    return low if value < low else high if value > high else value


def as_complex(points: np.ndarray) -> np.ndarray:
    """(..., 2) coordinates as (...) complex numbers."""
    return np.ascontiguousarray(points, dtype=np.float64).view(np.complex128)[..., 0]


def as_points(shape: np.ndarray) -> np.ndarray:
    """(...) complex numbers as (..., 2) coordinates."""
    return np.ascontiguousarray(shape)[..., None].view(shape.real.dtype)


class Similarity(NamedTuple):
    """z -> linear * z + shift. |linear| is the scale, and its angle the rotation."""

    linear: complex
    shift: complex

    def apply(self, shape: np.ndarray) -> np.ndarray:
        """The complex points, transformed."""
        return shape * self.linear + self.shift

    def undo(self, shape: np.ndarray) -> np.ndarray:
        """The complex points, transformed back."""
        return (shape - self.shift) * (1 / self.linear)

    def inverse(self) -> Similarity:
        """The transform that undoes this one."""
        return Similarity(1 / self.linear, -self.shift / self.linear)

    def after(self, first: Similarity) -> Similarity:
        """`first`, and then this one."""
        return Similarity(self.linear * first.linear, self.linear * first.shift + self.shift)

    def matrix(self) -> np.ndarray:
        """The 2x3 form that OpenCV takes."""
        a, b = self
        return np.array([[a.real, -a.imag, b.real], [a.imag, a.real, b.imag]])


IDENTITY = Similarity(1, 0)


def resampling(step: float, corner: complex = 0) -> Similarity:
    """From the pixels of a picture shrunk by `step` to those it was cut from, at `corner`."""
    return Similarity(step, corner + (step - 1) / 2 * (1 + 1j))


class Reference:
    """A fixed shape that others are compared with."""

    def __init__(self, shape: np.ndarray) -> None:
        self.shape = shape
        self.centre = complex(shape.mean())
        self.norm = float(np.linalg.norm(shape - self.centre))
        self.radius = self.norm / math.sqrt(len(shape))
        """The points' RMS distance from their centre."""
        self._moments = np.stack([np.ones_like(shape) / len(shape), (shape - self.centre).conj()])

    def onto(self, shape: np.ndarray) -> Similarity:
        """The transform that gives the reference the centroid, roll and norm of `shape`.

        Least squares would shrink the reference onto a face in profile; equal norms do not.
        """
        centre, correlation = self._moments.dot(shape).tolist()
        centred = shape - centre
        scale = math.sqrt(np.vdot(centred, centred).real) / self.norm
        linear = scale * correlation / abs(correlation)
        return Similarity(linear, centre - linear * self.centre)

    def normalise(self, shape: np.ndarray) -> np.ndarray:
        """`shape` moved, turned and scaled to lie on the reference."""
        return self.onto(shape).undo(shape)

    def rigid_basis(self) -> np.ndarray:
        """(2 * points, 4) orthonormal columns: shift in x and in y, zoom, and roll."""
        shift = np.ones_like(self.shape) / math.sqrt(len(self.shape))
        zoom = (self.shape - self.centre) / self.norm
        return as_points(np.stack([shift, 1j * shift, zoom, 1j * zoom])).reshape(4, -1).T


class SolidReference(Reference):
    """The reference of a solid object, which a turn makes narrower but never longer."""

    def __init__(self, shape: np.ndarray) -> None:
        super().__init__(shape)
        centred = shape - self.centre
        affine = np.linalg.pinv(np.column_stack([centred, centred.conj()]))
        self._moments = np.vstack([self._moments[0], affine])

    def onto(self, shape: np.ndarray) -> Similarity:
        """The roll and the larger scale of the best affine map, z -> az + b conj(z) + c.

        So a profile is framed no closer than the same face from the front.
        """
        centre, a, b = self._moments.dot(shape).tolist()
        linear = a * (1 + abs(b) / abs(a))
        return Similarity(linear, centre - linear * self.centre)


def procrustes_mean(shapes: np.ndarray, rounds: int = 5) -> np.ndarray:
    """The centred, unit-norm mean of (n, points) shapes, at their average roll."""
    centred = shapes - shapes.mean(axis=1, keepdims=True)
    mean = (centred / np.linalg.norm(centred, axis=1, keepdims=True)).mean(axis=0)
    for _ in range(rounds):
        reference = Reference(mean)
        mean = np.mean([reference.normalise(shape) for shape in shapes], axis=0)
    return mean / np.linalg.norm(mean)
