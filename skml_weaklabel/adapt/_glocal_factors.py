"""GLOCAL's unknowns, and the steps that lower its objective in each of them in turn."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg

from .._core.arrays import Array, Matrix
from .._core.linear import conjugate_gradients

_STEPS = 5
# A step in W multiplies by the features twice, which takes most of the time on text.
_FIRST_STEPS_IN_W, _STEPS_IN_W = 10, 3


class Penalties(NamedTuple):
    """The weights of the objective's terms, beside 1 for the error in the labels."""

    coupling: float
    within_group: float
    overall: float
    on_V: float
    on_U: float
    on_W: float


class Factors:
    """The labels are about ``V @ U.T``, ``V`` is about ``X @ W``, and each group has a ``Z``."""

    def __init__(
        self,
        X: Matrix,
        relevant: Array,
        counted: Array,
        groups: list[Array],
        rank: int,
        penalties: Penalties,
        random: np.random.RandomState,
    ) -> None:
        self._X, self._counted, self._groups, self._penalties = X, counted, groups, penalties
        self._Y = np.where(relevant, 1.0, -1.0)
        self._shares = np.array([len(rows) for rows in groups]) / X.shape[0]
        self.Z = _unit_rows(random.uniform(size=(len(groups), relevant.shape[1], rank)))

        means = (counted * self._Y).sum(axis=0) / np.maximum(counted.sum(axis=0), 1)
        filled = np.where(counted, self._Y, means)
        left, sizes, right = linalg.svd(filled, full_matrices=False)
        # The cheapest way to share the sizes while W is 0. Rounds would find it only slowly.
        balance = (penalties.on_U / (penalties.on_V + penalties.coupling)) ** 0.25
        roots = np.sqrt(sizes[:rank])
        self.V, self.U = left[:, :rank] * roots * balance, right[:rank].T * roots / balance
        self.W, self._latent = np.zeros((X.shape[1], rank), X.dtype), np.zeros(self.V.shape)
        self._fit_W(np.zeros((len(groups), rank, rank)), _FIRST_STEPS_IN_W)

    def improve(self) -> float:
        """Take one round, and return the objective after it."""
        self._fit_Z()
        self._fit_V()
        self._fit_U()
        bends = self.U.T @ self._laplacians_times(self.U)
        self._fit_W(bends, _STEPS_IN_W)
        weights = self._penalties
        return float(
            np.square(self._counted * (self._Y - self.V @ self.U.T)).sum()
            + weights.coupling * np.square(self.V - self._latent).sum()
            + np.vdot(bends, self._moments)
            + weights.on_V * np.square(self.V).sum()
            + weights.on_U * np.square(self.U).sum()
            + weights.on_W * np.square(self.W).sum(dtype=float)
        )

    def _laplacians_times(self, U: Array) -> Array:
        """Return ``L @ U`` for the matrix ``L`` that penalises each group's predictions."""
        own = self.Z @ (self.Z.transpose(0, 2, 1) @ U)
        shared = np.tensordot(self._shares, own, 1)
        return self._penalties.within_group * own + self._penalties.overall * shared

    def _fit_Z(self) -> None:
        U, weights, total = self.U, self._penalties, self._moments.sum(axis=0)
        for Z, moments, share in zip(self.Z, self._moments, self._shares, strict=True):
            inner = weights.within_group * moments + weights.overall * share * total
            # Twice a bound on the curvature: no step can raise the objective, or empty a row.
            bound = 2 * np.vdot(inner, U.T @ U)
            for _ in range(_STEPS if bound > 0 else 0):
                Z[:] = _unit_rows(Z - U @ (inner @ (U.T @ Z)) / bound)

    def _fit_V(self) -> None:
        U, counted, weights = self.U, self._counted.T, self._penalties

        def apply(columns: Array) -> Array:
            return U.T @ (counted * (U @ columns)) + (weights.coupling + weights.on_V) * columns

        # Each row of V has a system of its own.
        right = U.T @ (counted * self._Y.T) + weights.coupling * self._latent.T
        self.V = self.V + conjugate_gradients(apply, right - apply(self.V.T), _STEPS).T

    def _fit_U(self) -> None:
        def apply(U: Array) -> Array:
            bent = (self._laplacians_times(U) @ self._moments).sum(axis=0)
            return (self._counted * (self.V @ U.T)).T @ self.V + bent + self._penalties.on_U * U

        residual = (self._counted * self._Y).T @ self.V - apply(self.U)
        self.U = self.U + _solve_roughly(apply, residual, _STEPS)

    def _fit_W(self, bends: Array, n_steps: int) -> None:
        X, coupling, on_W = self._X, float(self._penalties.coupling), float(self._penalties.on_W)

        def pull(latent: Array) -> Array:
            pulled = coupling * latent
            for rows, bend in zip(self._groups, bends.astype(latent.dtype), strict=True):
                pulled[rows] += latent[rows] @ bend
            return pulled

        residual = X.T @ (coupling * self.V - pull(self._latent)).astype(X.dtype) - on_W * self.W
        self.W += _solve_roughly(lambda W: X.T @ pull(X @ W) + on_W * W, residual, n_steps)
        self._latent = (X @ self.W).astype(float)
        self._moments = np.array([self._latent[at].T @ self._latent[at] for at in self._groups])


def _solve_roughly(apply: Callable[[Array], Array], right: Array, n_steps: int) -> Array:
    """Move towards the solution of one system, whose unknown is a whole matrix."""

    def flat(column: Array) -> Array:
        return apply(column.reshape(right.shape)).reshape(-1, 1)

    return conjugate_gradients(flat, right.reshape(-1, 1), n_steps).reshape(right.shape)


def _unit_rows(Z: Array) -> Array:
    return Z / np.linalg.norm(Z, axis=-1, keepdims=True)
