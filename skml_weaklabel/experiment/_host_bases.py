"""The host's classifiers that a comparison offers as bases, each on logistic regression."""

from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from skmultilearn.ensemble import RakelD
from skmultilearn.problem_transform import BinaryRelevance, ClassifierChain, LabelPowerset


def binary_relevance() -> BinaryRelevance:
    return BinaryRelevance(_logistic(), [False, True])


def label_powerset() -> LabelPowerset:
    return LabelPowerset(_logistic(), [False, True])


def rakel() -> RakelD:
    return RakelD(_logistic(), 3, [False, True])


def chain() -> ClassifierChain:
    return ClassifierChain(_logistic(), [False, True])


def _logistic() -> Pipeline:
    imputer = SimpleImputer(keep_empty_features=True).set_output(transform="default")
    return make_pipeline(imputer, LogisticRegression(max_iter=1000))
