"""One data file, with the settings, the answers and the model that belong to it."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import fields, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from .._core.choices import UNTAGGED
from .._core.messages import Message, Option, with_options
from .._core.notices import warn
from .._core.parameters import SEED, one_of
from .._core.progress import ProgressBar
from .._estimators.propensity import PropensityMixin, estimator_of
from .._io.writing import is_same_file
from .._labels.answers import Answers
from .._labels.guide import Guide
from .._labels.guide_table import as_guide
from .._labels.hierarchy import parents_of
from .._labels.known import Labels
from .._labels.merged_matrices import keep_guide
from .._labels.merging import Merging
from .._labels.parsing import parse_labels
from .._labels.reading import read_labels
from ..dataset import (
    Batches,
    Dataset,
    Sample,
    check_output,
    companions_of,
    load,
    load_sample,
    open_guide,
)
from ..judge import model_name
from ..propensity import Model, ModelSettings, Rows
from ..review import Review, review_of
from ._answers.files import AnsweredRows, answers_of, count_answers, read_file
from ._answers.protecting import protect_answers
from ._answers.rounds import require_earlier_rounds
from ._answers.row_keys import tag_set
from ._answers.sheet import AnswerFile
from ._answers.tables import USUAL_JOURNAL, AnswerTable, is_journal, made_tags
from ._judging import judges_file, protect_judges_file
from ._settings import Settings

_Face = TypeVar("_Face", bound=PropensityMixin)


class Session:
    """What the commands that learn work on. Each part is made once, when it is first needed.

    So a command can refuse a bad output before anything is read, and one that needs no model
    fits none. ``options`` are the fields of ``Settings`` and the arguments of ``load``.

    With ``in_batches``, the data, labels and answers of a large file are those of a sample of its
    rows, and ``other_rows`` has the rest.
    """

    def __init__(
        self,
        file: str | os.PathLike[str],
        options: dict[str, Any],
        on_load: Callable[[Dataset], object] | None = None,
        in_batches: bool = False,
    ) -> None:
        self.file, self.options = Path(file).expanduser(), options
        own = {each.name for each in fields(Settings)}
        self.settings = Settings(**{name: options[name] for name in own & options.keys()})
        SEED.check("seed", self.settings.seed)
        one_of(*UNTAGGED).check("untagged", self.settings.untagged)
        self.reading = {name: value for name, value in options.items() if name not in own}
        self.reading.setdefault("sparse_labels", "auto")
        given = self.settings.answers
        if isinstance(given, str | os.PathLike):
            given = [given]
        self.answer_files = [] if given is None else [Path(path).expanduser() for path in given]
        self._on_load, self._in_batches = on_load, in_batches
        #: What reading the answers has brought to notice.
        self.notices: list[str] = []
        self._warns = True
        if any(is_same_file(path, self.file) for path in self.answer_files):
            advice = with_options(
                "Give `answers=` the questions of suggest, once they are answered."
            )
            raise ValueError(f"{self.file} is the data, and no file of answers. " + advice)
        self.judges_file = judges_file(self.settings, [self.file, *self.answer_files])
        if self.judges_file is not None:
            # Settled once, since a review goes on in further sessions.
            name = model_name(self.settings.judge, self.settings.judge_model, self.judges_file)
            self.settings = replace(self.settings, judge_model=name)
            self.options = options | {"judge_model": name}

    def protect_inputs(self, output: Path) -> None:
        """Refuse an output that would replace anything that is read besides the data file."""
        protect_judges_file(output, self.judges_file)
        protect_guide(output, self.settings.guide)
        protect_inputs(output, self.file, self.reading, self.answer_files, self.settings.embed)

    def check_output(self, output: Path, overwrite: bool) -> None:
        """Refuse an output that cannot be written, or whose writing would lose something."""
        self.protect_inputs(output)
        check_output(output, self.file, overwrite=overwrite)

    def with_answer_files(self, paths: Sequence[Path]) -> "Session":
        """Return a session on the data as it was read here, which reads these files anew.

        It only lists its ``notices``, since they would be repeated at each reading.
        """
        other = Session(self.file, self.options | {"answers": paths})
        other._loaded, other.guide, other._warns = self._loaded, self.guide, False
        return other

    @cached_property
    def has_forgotten_journal(self) -> bool:
        """Whether ``review`` has left answers in this folder, and none were given."""
        return not self.answer_files and is_journal(USUAL_JOURNAL)

    def _notify(self, notice: str) -> None:
        self.notices.append(notice)
        if self._warns:
            warn(notice)

    @cached_property
    def answer_tables(self) -> list[AnswerTable]:
        return list(map(AnswerTable.read, self.answer_files))

    @cached_property
    def guide(self) -> Guide:
        return as_guide(open_guide(self.settings.guide), self._loaded.data.label_names)

    @property
    def merging(self) -> Merging:
        """What the guide makes of the labels of ``as_loaded``. That is nothing without one."""
        assert self._sample.merging is not None
        return self._sample.merging

    @property
    def as_loaded(self) -> Dataset:
        """The data without the guide, which names its rows and is what a copy starts from."""
        return self._sample.as_loaded

    @cached_property
    def made_tags(self) -> list[str]:
        """The tags that only reviewers or the guide have. They are the last labels of ``data``."""
        n_own = self.merging.places[: len(self._loaded.data.label_names)].max(initial=-1) + 1
        return self.merging.names[n_own:]

    @property
    def tag_set(self) -> str:
        """The checksum of the tags that the file itself has, under the names that are shown."""
        names = self.merging.names
        return tag_set(names[: len(names) - len(self.made_tags)])

    @cached_property
    def _sample(self) -> Sample:
        guide, sample = self.guide, self._loaded
        listed = [name for entry in guide.entries for name in (entry.tag, *entry.aliases)]
        if made := made_tags(self.answer_tables, [*sample.data.label_names, *listed]):
            sample = sample.with_new_tags(made)
        merging = Merging.of(guide, sample.data.label_names)
        if self._warns:
            merging.warn_of_misspellings()
        return sample.with_guide(merging)

    @cached_property
    def _loaded(self) -> Sample:
        arguments: dict[str, Any] = self.reading | {"groups": self.settings.groups}
        if not self._in_batches:
            return Sample.of_all(load(self.file, **arguments))
        is_answered = AnsweredRows(self.answer_tables) if self.answer_files else None
        return load_sample(self.file, self.settings.seed, is_answered, **arguments)

    @property
    def other_rows(self) -> Batches | None:
        """The rows of the file that ``data`` lacks, if there are any."""
        return self._sample.other_rows

    @cached_property
    def data(self) -> Dataset:
        data = self._sample.data
        if self._on_load is not None:
            self._on_load(data)
        if not (data.y == 1).sum():
            raise ValueError(
                f"No row of {self.file} has a tag, so there is nothing to learn from. "
                "Tag some rows, or check which columns hold the labels."
            )
        if not data.X.shape[1]:
            fault = f"{self.file} has no column to learn from besides its labels. "
            advice = with_options("Add one, or name a column of words with `text=`.")
            raise ValueError(fault + advice)
        return data

    @cached_property
    def labels(self) -> Labels:
        data = self.data
        # As floats, a file's labels are not suspected of having been recoded by cross-validation.
        y = data.y.astype(float)
        known = read_labels(
            y, data.label_encoding, hierarchy=data.hierarchy, names=data.label_names
        )
        return replace(known, space=self.merging.described(known.space)) if self.guide else known

    @property
    def answers(self) -> Answers:
        """Those in the files, and any that the model or the review has been told since."""
        if "model" in vars(self):
            return self.model.posterior.answers
        require_earlier_rounds(self.read_files)
        return self.answers_in_files

    @cached_property
    def answers_in_files(self) -> Answers:
        """Just those in the files, which may be one round that was kept back as a test."""
        return answers_of(self.read_files, self._sample, self.labels, self._notify)

    @cached_property
    def read_files(self) -> list[AnswerFile]:
        return [
            read_file(table, self._sample, self.labels, self.made_tags, self._notify)
            for table in self.answer_tables
        ]

    @property
    def answer_counts(self) -> dict[str, int]:
        """The fields in which a command's result counts the answers."""
        n_rows, n_single = count_answers(self.answers)
        return {
            "n_answers": len(self.answers),
            "n_checked_rows": n_rows,
            "n_single_answers": n_single,
        }

    @property
    def encoder_settings(self) -> dict[str, Any]:
        """What makes an encoder use the columns in the roles that the user was shown."""
        data, embed = self.data, self.settings.embed
        is_table = isinstance(data.X, pd.DataFrame)
        roles = {name: data.roles[name] for name in data.X.columns} if is_table else {}
        if embed is not None and "text" not in roles.values():
            need = with_options("`embed=` needs a column of text")
            advice = with_options("Name one with `text=`, or leave out `embed=`.")
            raise ValueError(need + f", and {data.name} has none. " + advice)
        if embed is None and self.settings.embed_prompt is not None:
            raise ValueError(with_options("`embed_prompt=` needs a model. Name one in `embed=`."))
        embedding = {"embed": embed, "embed_prompt": self.settings.embed_prompt}
        return {"roles": roles, **embedding} if is_table else {}

    @cached_property
    def model(self) -> Model:
        data, answers, own = self.data, self.answers, vars(self.settings)
        if self._warns and self.has_forgotten_journal:
            given = Option("answers", repr(str(USUAL_JOURNAL)), shell=f"--answers {USUAL_JOURNAL}")
            unused = (
                f"The answers in {USUAL_JOURNAL} are not used. If they are about this data, pass "
            )
            warn(Message(unused, given, "."))
        shared = {each.name: own[each.name] for each in fields(ModelSettings) if each.name in own}
        shared["judge_answers"] = self.judges_file
        settings = ModelSettings(random_state=self.settings.seed, **shared | self.encoder_settings)
        rows = {"sample_weight": data.sample_weight, "groups": data.groups}
        others = self._other_rows_to_learn() if self.other_rows else None
        return Model(settings).fit(data.X, self.labels, answers=answers, other_rows=others, **rows)

    def _other_rows_to_learn(self) -> Iterator[Rows]:
        assert self.other_rows is not None
        total, is_hidden = self.other_rows.n_rows, not self.settings.verbose
        with ProgressBar(desc="Other rows", unit=" rows", total=total, disable=is_hidden) as bar:
            for batch in self.other_rows:
                yield Rows(
                    batch.X, parse_labels(batch.y, batch.label_encoding), batch.sample_weight
                )
                bar.update(batch.y.shape[0])

    @cached_property
    def review(self) -> Review:
        return review_of(self.model, self.data.row_ids, self.guide)

    def estimator(self, cls: type[_Face], **parameters: Any) -> _Face:
        """Return the model as a fitted classifier or recoverer, unless it would only guess."""
        if self.model.is_unsure_of_untagged_rows:
            raise ValueError(self._question_about_untagged_rows())
        # By column number, so that it can be fitted again on data.y, which has no names.
        column = {name: number for number, name in enumerate(self.data.label_names)}
        links = parents_of(self.data.hierarchy).items()
        hierarchy = {column[child]: [column[name] for name in parents] for child, parents in links}
        parameters |= {"label_encoding": self.data.label_encoding, "hierarchy": hierarchy or None}
        estimator = estimator_of(cls, self.model, guide=self.guide.plain() or None, **parameters)
        keep_guide(estimator, self.merging)
        return estimator

    def _question_about_untagged_rows(self) -> Message:
        skipped, empty = (
            Option("untagged", repr(meaning), shell=f"--untagged {meaning}")
            for meaning in ("skipped", "empty")
        )
        return Message(
            f"{(self.labels.counts == 0).mean():.0%} of the rows have no tag, and the data cannot "
            "tell why. If nobody has tagged them yet, pass ",
            skipped,
            ". If they need no tag, pass ",
            empty,
            ". Or check about 30 rows from ",
            Option("suggest(aim='rows', top=30)", shell="review or suggest --aim rows --top 30"),
            with_options(", and pass them as `answers=`."),
        )


def protect_guide(output: Path, guide: object) -> None:
    if isinstance(guide, str | os.PathLike) and is_same_file(output, Path(guide).expanduser()):
        raise ValueError(f"{output} is the guide. Choose another name.")


def protect_inputs(
    output: Path,
    file: Path,
    reading: dict[str, Any],
    answers: Sequence[Path] = (),
    embed: str | None = None,
) -> None:
    """Refuse an output that would replace answers, a label file or part of an embedding model."""
    protect_answers(output, answers)
    if any(is_same_file(output, other) for other in companions_of(file, reading)):
        raise ValueError(f"{output} is the label file of {file}. Choose another name.")
    folders = output.resolve().parents if output.is_file() else []
    if embed and any(is_same_file(folder, Path(embed).expanduser()) for folder in folders):
        raise ValueError(f"{output} is part of the model {embed}. Choose another name.")
