"""Ensembles of any base classifier."""

from ._ecc import ECC

__all__ = ["ECC"]
