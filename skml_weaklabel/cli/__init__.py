"""The ``skml-weaklabel`` command: argument parsing and printing, nothing else."""

from ._main import build_parser, main

__all__ = ["build_parser", "main"]
