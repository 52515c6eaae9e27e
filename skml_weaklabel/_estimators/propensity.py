"""What makes a scikit-learn estimator a face of the propensity model."""

from dataclasses import fields
from typing import Any, ClassVar, TypeVar

from sklearn.utils.validation import validate_data

from .._core.arrays import MatrixLike
from .._core.parameters import Rule, check_parameters
from .._labels.hierarchy import HIERARCHY
from .._labels.known import Labels
from .._labels.merged_matrices import keep_guide, merged_answers, merged_probabilities
from .._labels.merging import Merging
from .._labels.names import keep_label_names, tag_rows
from .._labels.reading import read_guided_labels
from .._version import __version__
from ..dataset import open_guide
from ..propensity import SETTING_RULES, Model, ModelSettings, without_copies_of
from .base import BaseClassifier


class PropensityMixin:
    """For an estimator that has every field of ``ModelSettings`` as a parameter."""

    _parameter_rules: ClassVar[dict[str, Rule]] = {**SETTING_RULES, "hierarchy": HIERARCHY}
    estimator: Any
    text: Any
    roles: Any
    guide: Any
    hierarchy: Any
    label_encoding: str | None

    def _fit_model(self, X: MatrixLike, y: MatrixLike, **arguments: Any) -> None:
        """Fit a model with these arguments of ``Model.fit``, and take on its results."""
        check_parameters(self, self._parameter_rules)
        settings = {field.name: getattr(self, field.name) for field in fields(ModelSettings)}
        labels, merging = read_guided_labels(
            y, self.label_encoding, hierarchy=self.hierarchy, guide=open_guide(self.guide)
        )
        is_as_wide = len(merging.names) == len(merging.old_names)
        if is_as_wide and merging.moves_labels and tag_rows(y) is None:
            raise ValueError(
                "The guide merges some labels and adds as many, so the results would pass for the "
                "columns of y, and be scored against the wrong ones. Pass y as lists of tags, or "
                "give it a column of zeros for each new tag."
            )
        self._take(fit_guided(ModelSettings(**settings), X, labels, merging, **arguments))
        keep_guide(self, merging)
        if isinstance(self, BaseClassifier):
            self._keep_counts(labels)
        if self.encoder_ is None and hasattr(X, "columns"):
            validate_data(self, X, skip_check_array=True)

    def _take(self, model: Model) -> None:
        """Set the fitted attributes. A subclass adds its own."""
        posterior, self.encoder_ = model.posterior, model.encoder
        self.missing_rate_, self.missing_rate_interval_ = (
            posterior.missing_rate,
            posterior.interval,
        )
        self.cardinality_, self.cap_ = posterior.cardinality, posterior.recording.story.cap
        self.assumptions_ = list(map(str, model.assumptions))
        self.package_version_ = __version__
        keep_label_names(self, posterior.space)
        for name in ("n_features_in_", "feature_names_in_"):
            vars(self).pop(name, None)
            if hasattr(model.encoder, name):
                setattr(self, name, getattr(model.encoder, name))
        if model.encoder is None and model.features is not None:
            self.n_features_in_ = model.features.width


def fit_guided(
    settings: ModelSettings, X: MatrixLike, labels: Labels, merging: Merging, **arguments: Any
) -> Model:
    """Fit on the labels that a guide has made, with arguments that may still have the old ones."""
    arguments["answers"] = merged_answers(arguments.get("answers"), merging, labels)
    arguments["probabilities"] = merged_probabilities(arguments.get("probabilities"), merging)
    if not merging.changes_nothing:
        # A column that repeats the tags does so under their old names.
        settings = without_copies_of(merging.under_old_names(labels), X, settings)
    return Model(settings).fit(X, labels, **arguments)


_Face = TypeVar("_Face", bound=PropensityMixin)


def estimator_of(cls: type[_Face], model: Model, **parameters: Any) -> _Face:
    """Return a fitted estimator for a fitted model. ``parameters`` are those that it lacks."""
    estimator = cls(**vars(model.settings) | parameters)
    check_parameters(estimator, estimator._parameter_rules)
    estimator._take(model)
    return estimator
