"""What each command does, from file to file, as a function that Python can call.

A flag is a keyword argument, as ``--missing-rate`` is ``missing_rate``. But ``--force`` is
``overwrite``, ``--limit`` is ``limits``, and ``--jobs`` is ``n_jobs``.
"""

from typing import TYPE_CHECKING

from .._core.lazy import lazy_exports
from ._settings import ROW_AIMS, Settings

if TYPE_CHECKING:
    from ._answers.columns import BOOKKEEPING
    from ._audit import AuditResult, audit
    from ._demo import DemoResult, demo
    from ._describe import DescribeResult, describe
    from ._evaluate import evaluate
    from ._evaluate_result import EvaluateResult
    from ._example import example
    from ._model_file import load_model, save_model
    from ._predict import PredictResult, predict
    from ._questions import for_a_spreadsheet
    from ._recover import RecoverResult, recover
    from ._reviewing.desk import ConflictError, Desk, claim_desk
    from ._reviewing.lines import Said
    from ._suggest import SuggestResult, suggest
    from ._tagger import Tagger
    from ._train import TrainResult, train
else:
    __getattr__, __dir__ = lazy_exports(
        __name__,
        {
            "._answers.columns": ["BOOKKEEPING"],
            "._audit": ["AuditResult", "audit"],
            "._demo": ["DemoResult", "demo"],
            "._describe": ["DescribeResult", "describe"],
            "._evaluate": ["evaluate"],
            "._evaluate_result": ["EvaluateResult"],
            "._example": ["example"],
            "._model_file": ["load_model", "save_model"],
            "._predict": ["PredictResult", "predict"],
            "._questions": ["for_a_spreadsheet"],
            "._recover": ["RecoverResult", "recover"],
            "._reviewing.desk": ["ConflictError", "Desk", "claim_desk"],
            "._reviewing.lines": ["Said"],
            "._suggest": ["SuggestResult", "suggest"],
            "._tagger": ["Tagger"],
            "._train": ["TrainResult", "train"],
        },
    )

__all__ = [
    "AuditResult",
    "DemoResult",
    "DescribeResult",
    "EvaluateResult",
    "PredictResult",
    "RecoverResult",
    "Settings",
    "SuggestResult",
    "Tagger",
    "TrainResult",
    "audit",
    "demo",
    "describe",
    "evaluate",
    "example",
    "load_model",
    "predict",
    "recover",
    "save_model",
    "suggest",
    "train",
]
