import dataclasses
import inspect

from sklearn.base import BaseEstimator, clone

from skml_weaklabel._core.parameters import with_parameters


@with_parameters
class Declared(BaseEstimator):
    k: int = 3
    _: dataclasses.KW_ONLY
    order: list | None = None


def test_declared_parameters_make_the_constructor_that_one_would_write():
    assert str(inspect.signature(Declared)) == "(k: int = 3, *, order: list | None = None) -> None"
    order = [1, 0]
    estimator = Declared(5, order=order)
    assert vars(estimator) == {"k": 5, "order": order} and estimator.order is order
    assert repr(clone(estimator)) == "Declared(k=5, order=[1, 0])"


def test_other_libraries_see_an_ordinary_object():
    assert not dataclasses.is_dataclass(Declared())
    assert len({Declared(), Declared()}) == 2
