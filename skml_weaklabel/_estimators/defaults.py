"""Parameters such as ``classifier__k``, for an inner estimator that is left at its default."""

from numbers import Number
from typing import Any, ClassVar, Self

from sklearn.base import BaseEstimator, clone

from .._core.parameters import Rule

#: Changes to a default are held in its parameter as a dict, so that clones and pickles keep them.
CHANGES = Rule("a dict of the default's parameters", lambda value: isinstance(value, dict))


class DefaultsMixin:
    """A subclass lists the parameters that have a default estimator, and supplies ``_default``."""

    _with_defaults: ClassVar[tuple[str, ...]] = ()

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the parameters.

        Parameters
        ----------
        deep : bool, default=True
            Whether to add those of the estimators inside, given or default, as ``name__parameter``.

        Returns
        -------
        dict
            The values by name.
        """
        parameters = BaseEstimator.get_params(self, deep)
        for name in filter(self._is_default, self._with_defaults if deep else ()):
            for key, value in self._inner(name).get_params().items():
                # The seed comes from fit. Listed as unset, it would be filled in from outside.
                if value is not None or key.rpartition("__")[2] != "random_state":
                    parameters[f"{name}__{key}"] = value
        return parameters

    def set_params(self, **params: Any) -> Self:
        """Set parameters, also those of the estimators inside, as ``name__parameter``.

        An inner estimator that is left at its default stays the default. Its parameter then holds
        a dict of the changes, which the constructor takes too.

        Parameters
        ----------
        **params
            The values by name.

        Returns
        -------
        self
            This estimator.
        """
        nested: dict[str, dict[str, Any]] = {}
        for key, value in params.items():
            name, separator, rest = key.partition("__")
            if separator:
                nested.setdefault(name, {})[rest] = value
        BaseEstimator.set_params(self, **{k: v for k, v in params.items() if "__" not in k})
        # One default may follow another, as a base follows its recoverer.
        for name in sorted(nested, key=[*self._with_defaults, *nested].index):
            self._set_inner(name, nested[name], is_restated=name in params)
        return self

    def _set_inner(self, name: str, changes: dict[str, Any], is_restated: bool) -> None:
        if name in self._with_defaults and self._is_default(name):
            inner = self._inner(name)
            if is_restated:
                # As in set_params(**get_params()), which must not pin what the default inherits.
                now = inner.get_params()
                changes = {k: v for k, v in changes.items() if not _is_same(v, now.get(k, ...))}
            # A trial on copies refuses an unknown name.
            clone(inner).set_params(**clone(changes, safe=False))
            if changes:
                kept = (getattr(self, name) or {}).items()
                # A part that is replaced takes its earlier settings with it.
                parts = tuple(f"{key}__" for key in changes)
                setattr(self, name, {k: v for k, v in kept if not k.startswith(parts)} | changes)
        elif getattr(self, name, ...) is None:
            raise ValueError(
                f"{name}__{next(iter(changes))} cannot be set: {type(self).__name__}'s {name} is "
                f"None, which has no parameters. Pass an estimator as {name} first."
            )
        else:
            BaseEstimator.set_params(self, **{f"{name}__{k}": v for k, v in changes.items()})

    def _is_default(self, name: str) -> bool:
        return isinstance(getattr(self, name), dict | None)

    def _inner(self, name: str) -> Any:
        """Return the estimator that was given, or else a new default with its changes."""
        given = getattr(self, name)
        if not self._is_default(name):
            return given
        return self._default(name).set_params(**clone(given or {}, safe=False))

    def _default(self, name: str) -> Any:
        raise NotImplementedError


def _is_same(one: Any, other: Any) -> bool:
    is_plain = isinstance(one, str | Number) and type(one) is type(other)
    return one is other or (is_plain and one == other)
