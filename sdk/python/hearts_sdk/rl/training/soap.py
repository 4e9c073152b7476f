"""The SOAP optimiser: Adam, run in the eigenbases of each matrix's gradients.

On a network this small it costs about a tenth of the training time.
"""

from __future__ import annotations

import numpy as np

from hearts_sdk.rl.tables import Array

_MOMENTUM, _MEMORY = 0.9, 0.99
_STEPS_PER_BASIS = 20


class Soap:
    """The state for one matrix, or for one bias taken as a single row."""

    def __init__(self, weights: Array) -> None:
        rows, columns = np.atleast_2d(weights).shape
        self.steps = 0
        self.mean, self.square = np.zeros((2, rows, columns), np.float32)
        self.covariances = [np.zeros((side, side), np.float32) for side in (rows, columns)]
        self.bases: list[Array] = []

    def direction(self, gradient: Array) -> Array:
        """What to take from the weights, for a learning rate of 1."""
        matrix = np.atleast_2d(gradient)
        for covariance, side in zip(self.covariances, (matrix, matrix.T), strict=True):
            covariance *= _MEMORY
            covariance += side @ side.T
        if self.steps % _STEPS_PER_BASIS == 0:
            self._find_bases()
        self.steps += 1
        left, right = self.bases
        self.mean += (1 - _MOMENTUM) * (matrix - self.mean)
        self.square += (1 - _MEMORY) * ((left.T @ matrix @ right) ** 2 - self.square)
        mean = left.T @ self.mean @ right / (1 - _MOMENTUM**self.steps)
        spread = np.sqrt(self.square / (1 - _MEMORY**self.steps)) + 1e-8
        return np.asarray(left @ (mean / spread) @ right.T).reshape(gradient.shape)

    def _find_bases(self) -> None:
        # The floor keeps unused features from decaying into denormal numbers, which are slow.
        for covariance in self.covariances:
            covariance[np.abs(covariance) < 1e-20] = 0
        self.mean[np.abs(self.mean) < 1e-20] = 0
        bases = [np.linalg.eigh(covariance)[1] for covariance in self.covariances]
        for basis in bases:
            basis[np.abs(basis) < 1e-8] = 0
        if self.bases:
            left, right = ((new.T @ old) ** 2 for new, old in zip(bases, self.bases, strict=True))
            self.square = left @ self.square @ right.T + np.float32(1e-24)
        self.bases = bases
