"""What the propensity classifier and recoverer share."""

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from .._core.arrays import Array, Matrix, MatrixLike
from .._core.notices import warn
from .._core.parameters import Rule, check_parameters
from .._core.validation import check_same_rows
from .._labels.answers import asker_name, parse_answers
from .._labels.hierarchy import HIERARCHY
from .._labels.names import keep_label_names
from .._labels.reading import read_labels
from .._version import __version__
from ..propensity import PROPENSITY_RULES, Beliefs, Training, analyse, check_probabilities
from .tables import TableMixin
from .untagged_rows import warn_of_untagged_blocks


class PropensityMixin(TableMixin):
    _parameter_rules: ClassVar[dict[str, Rule]] = {**PROPENSITY_RULES, "hierarchy": HIERARCHY}
    estimator: Any
    label_encoding: str | None
    # Pickles of release 0.1.0 have neither of these.
    hierarchy: Any = None
    _ancestors: Matrix = None

    def _believe(
        self,
        X: MatrixLike,
        y: MatrixLike,
        sample_weight: MatrixLike = None,
        groups: MatrixLike = None,
        answers: MatrixLike = None,
        probabilities: MatrixLike = None,
        label_names: Sequence[str] | None = None,
    ) -> Beliefs:
        """Check the arguments of ``fit``, run the method, and say how much is missing."""
        if X is None and probabilities is not None:
            check_parameters(self, self._parameter_rules)
            features, self.encoder_, self.package_version_ = None, None, __version__
        else:
            features = self._fit_features(X)
        known = read_labels(y, self.label_encoding, hierarchy=self.hierarchy, names=label_names)
        keep_label_names(self, known.space)
        if features is not None:
            check_same_rows(features, known.positives)
        names = getattr(self, "label_names_in_", None)
        if names is not None:
            self._warn_of_leaks(X, list(map(str, names)))
        said = parse_answers(answers, known.shape, names)
        if said:
            self._warn_of_other_askers(said.askers, probabilities is not None)
        if probabilities is not None:
            probabilities = check_probabilities(probabilities, known.shape, names)
        self._ancestors = known.space.ancestors
        if self.encoder_ is not None and known.positives_only:
            warn_of_untagged_blocks(self.encoder_, features, known.counts > 0)
        masks = self._features_of_kind("characters"), self._features_of_kind("date")
        training = Training.of(features, known, sample_weight, groups, *masks)
        beliefs = Beliefs(analyse(self, training, probabilities), said)
        self._describe(beliefs)
        return beliefs

    def _name_as_asker(self, has_probabilities: bool) -> str:
        if has_probabilities:
            return "your own probabilities"
        return asker_name(self.estimator, self.embed)

    def _warn_of_other_askers(self, askers: frozenset[str], has_probabilities: bool) -> None:
        own = self._name_as_asker(has_probabilities)
        # With an embedding added, a model still knows all that its questions were chosen by.
        if others := sorted(askers - {own, own.partition(" with embed=")[0]}):
            warn(
                f"These questions were chosen by {others[0]}, but {own} learns from the answers. "
                "If the first knew more, the missing rate and its interval come out too high. "
                "Use the same model for both, or let this one ask its own questions."
            )

    def _describe(self, beliefs: Beliefs) -> None:
        analysis = beliefs.analysis
        recorded_per_row = analysis.known.counts[analysis.training.sample].mean()
        self.missing_rate_, self.missing_rate_interval_ = beliefs.missing_rate, beliefs.interval
        refuted = analysis.known.positives.multiply(beliefs.answers.no)
        refuted_per_row = np.ravel(refuted.sum(axis=1))[analysis.training.sample].mean()
        self.cardinality_ = (1 + beliefs.missing_per_recorded) * recorded_per_row - refuted_per_row
        self.cap_ = analysis.cap

    def _features_of_kind(self, kind: str) -> Array | None:
        """Return a mask of the encoded features whose block has this kind, or column this role."""
        if self.encoder_ is None:
            return None
        blocks, roles = self.encoder_.blocks_, self.encoder_.roles_
        sizes = [block["stop"] - block["start"] for block in blocks]
        return np.repeat(
            [kind in (block["kind"], roles[block["column"]]) for block in blocks], sizes
        )
