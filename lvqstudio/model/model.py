"""A trained model: a codebook, with the encoding and the rule that turn a new case into an answer."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from os import PathLike
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from lvqstudio.catalogue.kinds import ModelKind
from lvqstudio.data.column import Kind, Role
from lvqstudio.data.from_pandas import from_frame
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.matching.later_file import is_prepared, read_later
from lvqstudio.data.matching.opening import Read
from lvqstudio.data.matching.schema import PendingSchema, Schema
from lvqstudio.data.options import DetectionLimit, ReadOptions
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.engine.points import Points
from lvqstudio.errors import InputError
from lvqstudio.model.batch_prediction import in_pieces, scaler_for
from lvqstudio.model.calibration import Calibration
from lvqstudio.model.decision import UNDECIDED_NAME, DecisionRule, Decisions
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.fingerprints import Fingerprints
from lvqstudio.model.history import Performance, Tests, TrainingData
from lvqstudio.model.novelty.novelty import Novelty, Reasons
from lvqstudio.model.plain_schema import schema_of_features
from lvqstudio.model.task import Task
from lvqstudio.model.unused import UnusedColumns

Cases = PathLike[str] | Table | pd.DataFrame | ArrayLike

# In multiplications. The compiled search has to load Numba, which takes longer than searching a few rows.
_WORK_WORTH_COMPILING, _LEAST_WORK_PER_ROW = 20_000_000, 200


class Assessment(NamedTuple):
    """What a model makes of some cases, before its decision rule."""

    winners: Indices  # each case's winning prototype
    probabilities: Floats
    plain: Decisions


@dataclass(frozen=True, eq=False)
class Model:
    """All that it takes to classify a new case, and a record of how it was trained. It is what a model file holds."""

    encoding: Encoding
    class_name: str  # empty for a map that was trained without classes
    classes: tuple[str, ...]
    codebook: Codebook  # its prototypes are in the table's own units; its metric acts on encoded values
    calibration: Calibration
    rule: DecisionRule
    algorithm: str
    settings: Mapping[str, Any]
    seed: int
    names: tuple[str, ...]  # of the prototypes
    novelty: Novelty
    chosen: Mapping[str, Any] | None = None  # the algorithm and the settings that Automatic came to
    detection_limit: DetectionLimit = DetectionLimit.LIMIT
    stopped: bool = False
    found_nothing: bool = False  # on held-out rows, Automatic did no better than by knowing how common each class is
    is_boosted: bool = False  # rare classes were given more weight, since it would otherwise miss them
    remark: str = ""  # what was chosen for the user, and why
    fingerprints: Fingerprints | None = None  # of its training cases
    named_after_rows: tuple[int, ...] = ()  # the prototypes whose names tell of the real row that they were made from
    unused: UnusedColumns | None = None
    class_shares: Floats | None = None  # among the training cases, without class weights; older files lack them
    known_schema: Schema | PendingSchema | None = None  # `schema`, or how to work it out
    training_data: TrainingData | None = None  # older files and the estimators' models lack it
    known_tests: Tests | None = None  # `tests`, if they are still this model's

    @property
    def kind(self) -> ModelKind:
        return self.codebook.kind

    @property
    def has_classes(self) -> bool:
        return bool(self.class_name)

    @property
    def answers_by_nearest(self) -> bool:
        """Whether a case's answer is just the class of its winning prototype."""
        return self.rule.is_plain and self.kind.condenses

    @property
    def is_of_earlier_release(self) -> bool:
        """Whether it has the probabilities of 0.2.0 and before. Automatic searched in another way then, too."""
        softmax = self.calibration.softmax
        return softmax is not None and softmax.of_logarithms and self.kind.condenses

    @property
    def used_algorithm(self) -> str:
        """The variant that made the codebook, which for Automatic is the one that it chose."""
        return str(self.chosen["algorithm"]) if self.chosen else self.algorithm

    @property
    def used_settings(self) -> Mapping[str, Any]:
        return dict(self.chosen["settings"]) if self.chosen else self.settings

    @property
    def public_names(self) -> tuple[str, ...]:
        """The prototypes' names, without any that tells of a real case."""
        names = ("Added case" if at in self.named_after_rows else name for at, name in enumerate(self.names))
        return tuple(distinct_names(names))

    @cached_property
    def offered(self) -> tuple[Feature, ...]:
        """The columns that training was given, in their order: the encoding's inputs and the unused ones."""
        inputs = self.encoding.inputs
        return tuple(self.unused.merge(list(inputs), list(self.unused.features))) if self.unused else inputs

    @cached_property
    def encoded_codebook(self) -> Codebook:
        return replace(self.codebook, prototypes=self.encoding.scale(self.codebook.prototypes))

    @property
    def schema(self) -> Schema | None:
        """That of its training file. Older files and the estimators' models lack it."""
        return self.known_schema.schema if isinstance(self.known_schema, PendingSchema) else self.known_schema

    @cached_property
    def file_schema(self) -> Schema:
        """What a later file is matched to. Without a `schema`, that is the columns as the encoding knows them."""
        return self.schema or schema_of_features(self.encoding, self.offered, self.class_name, self.detection_limit)

    @property
    def read_options(self) -> ReadOptions:
        """Options that read a new file with the conventions and the kinds of the training file."""
        return self.file_schema.options()

    def with_schema(self, table: Table) -> "Model":
        """So that it can take later files. `fingerprints` need the unused columns prepared too."""
        others = [*(feature.name for feature in self.offered), *(c.name for c in table.with_role(Role.SERIES))]
        inputs = [] if table.with_role(Role.SERIES) else [feature.name for feature in self.encoding.inputs]
        return replace(self, known_schema=PendingSchema(table, inputs, others))

    def with_fingerprints(self, task: Task) -> "Model":
        """For a model that may be saved, and later be tested: on which cases, and on how many, it was trained."""
        fingerprints = Fingerprints.to_hand_on(task, self.encoding.inputs, self.offered)
        return replace(self, fingerprints=fingerprints, training_data=TrainingData.of(task))

    @property
    def tests(self) -> tuple[Performance, ...]:
        """Those that were saved with it. A change to its prototypes or its rule leaves none."""
        return self.known_tests.of(self.codebook, self.rule) if self.known_tests else ()

    def with_tests(self, results: Iterable[Performance]) -> "Model":
        return replace(self, known_tests=Tests(tuple(results), self.codebook, self.rule))

    def predict(self, cases: Cases, match: Sequence[str] = ()) -> NDArray[np.object_]:
        """Each case's class. A file, a table or a frame goes through the preparation; `match` is as --match.

        A plain array has all the `offered` columns by position, already prepared.
        """
        return np.array([*self.classes, UNDECIDED_NAME], object)[self.classify(self._table(cases, match))]

    def predict_proba(self, cases: Cases, match: Sequence[str] = ()) -> Floats:
        """Each case's probability of each class, in the order of `classes`."""
        return self.class_probabilities(self._table(cases, match))

    def classify(self, table: Table, rows: Indices | None = None) -> Indices:
        """Indices into `classes`, or UNDECIDED."""
        if self.answers_by_nearest:
            return self.codebook.labels[self.winners(table, rows)]
        return self._by_pieces(table, rows, self.decide)

    def decide(self, x: Points, may_reject: bool = True) -> Indices:
        """The same for encoded cases. Unless it `may_reject`, it names a class however doubtful that is."""
        rule = self.rule if may_reject else self.rule.without_reject()
        if rule.is_plain:
            return self.encoded_codebook.classify(x)
        _, probabilities, plain = self.assess(x)
        return rule.answers(probabilities, plain)

    def assess(self, x: Points) -> Assessment:
        """The intercepts move the probabilities and not the border, so a plain answer's certainty leaves them out."""
        codebook, softmax = self.encoded_codebook, self.calibration.fit()
        winners, distances = codebook.search(x, len(self.classes))
        probabilities = softmax(distances)
        weighted = probabilities if softmax.intercepts is None else replace(softmax, intercepts=None)(distances)
        labels = distances.argmin(axis=1) if codebook.voting else codebook.labels[winners]
        return Assessment(winners, probabilities, Decisions(labels, Decisions.likeliest(weighted).certainties))

    def assess_rows(self, table: Table, rows: Indices) -> Assessment:
        parts = in_pieces(self.encoding, table, rows, self.assess) or [self.assess(np.empty((0, self.encoding.width)))]
        winners, probabilities, plain = zip(*parts, strict=True)
        return Assessment(np.concatenate(winners), np.concatenate(probabilities), Decisions.joined(plain))

    def probabilities(self, x: Points) -> Floats:
        """The first call may have to calibrate the model."""
        distances = self.encoded_codebook.class_distances(x, len(self.classes))
        return self.calibration.fit()(distances)

    def class_probabilities(self, table: Table, rows: Indices | None = None) -> Floats:
        return self._by_pieces(table, rows, self.probabilities)

    def winners(self, table: Table, rows: Indices | None = None) -> Indices:
        """Each row's winning prototype: the nearest, once any offsets are added."""
        codebook, count = self.encoded_codebook, len(table if rows is None else rows)
        is_large = count * max(codebook.prototypes.size, _LEAST_WORK_PER_ROW) >= _WORK_WORTH_COMPILING
        if not (is_large and (scaler := scaler_for(self.encoding))):
            return self._by_pieces(table, rows, codebook.winners if is_large else codebook.exact_winners)
        return self._by_pieces(table, rows, partial(codebook.winners, scaling=scaler), scaled=False)

    def unlike_training(self, table: Table, rows: Indices | None = None) -> Reasons:
        """Which rows are unlike anything in training, and why. The first call may have to measure the limits."""
        rows = np.arange(len(table)) if rows is None else rows
        return self.novelty.limits.reasons(self.encoding, self.encoded_codebook, table, rows)

    def usual_range(self) -> Floats:
        """Each dimension's least and greatest training value that is not wild. Older files know only the extremes."""
        ranges, scaling = self.novelty.limits.ranges, self.encoding.scaling
        return np.stack([scaling.low, scaling.high]) if ranges is None else ranges

    def wild_columns(self, table: Table, row: int) -> list[str]:
        """The columns behind `Reasons.value`."""
        return self.novelty.limits.wild_parts(self.encoding, table, row)

    def relevances(self, *prototypes: int) -> Floats | None:
        """Each feature's share in the learned distance of these prototypes, or of all; None for a fixed one."""
        codebook = self.codebook.take(np.array(prototypes)) if prototypes else self.codebook
        return feature_relevances(codebook, self.encoding)

    def _by_pieces(
        self, table: Table, rows: Indices | None, answer: Callable[[Points], Any], scaled: bool = True
    ) -> NDArray[Any]:
        rows = np.arange(len(table)) if rows is None else rows
        answers = in_pieces(self.encoding, table, rows, answer, scaled=scaled)
        return np.concatenate(answers or [answer(np.empty((0, self.encoding.width)))])

    def _table(self, cases: Cases, match: Sequence[str]) -> Table:
        match = [match] if isinstance(match, str) else match
        if isinstance(cases, str | PathLike):
            return self._prepared(partial(read_table, cases), match)
        inputs, is_raw = self.offered, self.schema is not None or bool(match)
        if not isinstance(cases, Table | pd.DataFrame):
            values = np.asarray(cases)
            if values.ndim != 2 or values.shape[1] != len(inputs):
                raise InputError(f"The model needs rows of {len(inputs)} values, not an array of shape {values.shape}.")
            cases, is_raw = pd.DataFrame(values, columns=[feature.name for feature in inputs], copy=False), False
        texts = [feature.name for feature in inputs if feature.kind is Kind.TEXT]
        table = cases if isinstance(cases, Table) else from_frame(cases, texts=texts)
        if is_raw and not is_prepared(self.file_schema, table):
            return self._prepared(lambda _options: table, match)
        return self.encoding.cases(table)

    def _prepared(self, read: Read, match: Sequence[str]) -> Table:
        return self.encoding.cases(read_later(self.file_schema, read, match).cases()[0])


def feature_relevances(codebook: Codebook, encoding: Encoding) -> Floats | None:
    if not isinstance(codebook.metric, LearnedDistance):
        return None
    by_dimension = codebook.metric.relevances().mean(axis=0) * (encoding.scaling.gain > 0)
    # Per direction, so that a column is not more relevant merely for having many categories.
    directions = np.diff(encoding.starts) - (0 if codebook.metric.diagonal else 1)
    totals = np.add.reduceat(by_dimension, encoding.starts[:-1]) / np.maximum(directions, 1)
    return np.asarray(totals / (totals.sum() or 1))


def default_names(codebook: Codebook, classes: tuple[str, ...]) -> tuple[str, ...]:
    """A class's only prototype has its name; several are numbered. A map's units are named by their place."""
    labels = codebook.labels
    if lattice := codebook.lattice:
        return tuple(
            f"{classes[label] if len(classes) > 1 else 'unit'} ({at % lattice.width + 1}, {at // lattice.width + 1})"
            for at, label in enumerate(labels.tolist())
        )
    totals, seen = np.bincount(labels), Counter[int]()
    names = []
    for label in labels.tolist():
        seen[label] += 1
        names.append(f"{classes[label]} #{seen[label]}" if totals[label] > 1 else classes[label])
    return tuple(distinct_names(names))
