"""What each command does, from file to file, as a function that Python can call."""

from ._demo import DemoResult, demo
from ._describe import DescribeResult, describe
from ._recover import RecoverResult, recover
from ._suggest import SuggestResult, suggest

__all__ = [
    "DemoResult",
    "DescribeResult",
    "RecoverResult",
    "SuggestResult",
    "demo",
    "describe",
    "recover",
    "suggest",
]
