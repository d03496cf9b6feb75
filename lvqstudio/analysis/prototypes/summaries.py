"""What can be said of a model's prototypes, whatever kind of cases they stand for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.explanation.passages import Passage
from lvqstudio.analysis.prototypes.bars import NOT_USED, Bars
from lvqstudio.analysis.prototypes.channels import ChannelCurves
from lvqstudio.analysis.prototypes.real_values import code_names, real_prototypes, share_of_second
from lvqstudio.analysis.prototypes.rivals import Rival, rivals_of
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.analysis.scoring.charts import Chart
from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.summary.axes import Scale
from lvqstudio.data.table import Table, distinct_names
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import dense
from lvqstudio.engine.quantiles import quantiles
from lvqstudio.model.codebook_table import codebook_table
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.model import Model
from lvqstudio.phrases import amount, listed, percent

_IMPURE = 0.6
_NEAREST_CASES = 4
_TAME = 0.98  # the quantile beyond which a value counts as lying there
_SCORES = np.linspace(-2, 2, 17)  # encoded values, which stand in for the rows of a model file
BY_CHANCE = "Automatic found nothing that tells the classes apart, so the prototypes may differ only by chance."
_REFINED, _IDLE, _MIXED = "refined", "wins nothing", "mixed"
_FLAG_HELP = {
    _REFINED: "This prototype hands its rows on to prototypes of its own.",
    _IDLE: "This prototype wins no training row, so it plays hardly any part in the answers.",
    _MIXED: "Many of the rows that this prototype wins belong to other classes.",
}


@dataclass(frozen=True, eq=False)
class FeatureSummary:
    """One column of one prototype: shares of its `levels`, or else a value and boxes along a `scale`."""

    position: int | None  # in the encoding; None for a column that is not used
    feature: Feature
    text: str
    values: Floats  # the prototype's dimensions; a number is one that a case could have
    levels: tuple[str, ...] = ()  # the categories, or the codes
    scale: Scale | None = None
    own: Floats | None = None  # the shares or five quantiles of its own rows; without rows, the prototype's shares
    rest: Floats | None = None  # the same of its rivals' rows


@dataclass(frozen=True, eq=False)
class PrototypeCard:
    """All that is shown of one prototype, in the window and in the report."""

    prototype: int
    name: str
    label: int
    classes: tuple[str, ...]
    facts: tuple[str, ...]
    flag: str
    sentence: str = ""
    rivals: tuple[str, ...] = ()  # the classes whose rows it is shown against; none stands for all other rows
    features: Sequence[FeatureSummary] = ()  # the most telling first, and the unused last
    words: Bars | None = None  # instead, for documents
    passages: tuple[Passage, ...] = ()
    curves: ChannelCurves | None = None  # for sequences; none of them is a real case
    cases: ChannelCurves | None = None  # in their place in the window, with real sequences
    spectra: Chart | None = None  # its own and its main rival's, with the regions of its `features` shaded
    close_ups: Mapping[int, Chart] = field(default_factory=dict)  # of those regions, by their `position`

    @property
    def others(self) -> str:
        return f"those of {listed(self.rivals)}" if self.rivals else "all other rows"


@dataclass(frozen=True, eq=False)
class PrototypeSummaries:
    """Descriptions of the prototypes. Without training rows, it says what the model alone can."""

    model: Model
    known: TrainingRows | None
    _rivals: dict[int, list[Rival]] = field(default_factory=dict, init=False)

    @cached_property
    def typical(self) -> Floats:
        """The mean encoded case, unmoved by wild values, or else the median that the model holds."""
        return self._moments[0]

    @cached_property
    def spread(self) -> Floats:
        """Likewise each dimension's standard deviation, or a guess; infinite for a dimension that has no say."""
        encoding = self.model.encoding
        spread = np.where(encoding.is_share, 0.5, self._moments[1])
        return np.where((encoding.scaling.gain > 0) & (spread > 0), spread, np.inf)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        encoding = self.model.encoding
        fill, usual = encoding.scale(encoding.scaling.fill[None])[0], encoding.scale(self._usual_values)
        if not self.known:
            return fill, np.nan_to_num(np.ptp(usual, axis=0)) / 4
        values = dense(self.known.x)
        low, high = (sign * quantiles(sign * values.T, [_TAME], exact=True)[0] for sign in (-1, 1))
        values = np.where((low < high) & ~encoding.is_share, values.clip(low, high), values)
        return values.mean(axis=0), values.std(axis=0)

    @cached_property
    def _usual_values(self) -> Floats:
        """Made-up rows that span the training rows. A spline knows where most of those lay, and a range does not."""
        encoding = self.model.encoding
        scaling = encoding.scaling
        if encoding.is_affine or not encoding.kind.has_features:
            return np.stack([scaling.low, scaling.high])
        return encoding.unscale(np.where(encoding.is_share, scaling.fill, _SCORES[:, None]), keep_in_range=True)

    def range_of(self, dimension: int) -> Floats:
        """The values that an axis for this dimension has to suit."""
        return (self.known.values if self.known else self._usual_values)[:, dimension]

    @cached_property
    def real(self) -> Floats:
        """The prototypes as they are shown."""
        return real_prototypes(self.model, self.known)

    @cached_property
    def standardised(self) -> Floats:
        """The prototypes in standard deviations from the typical row, on the model's own scales."""
        return np.asarray(np.nan_to_num((self.model.encoded_codebook.prototypes - self.typical) / self.spread))

    @cached_property
    def won(self) -> Floats:
        """The weight of the rows that each wins; NaN without rows, or if the prototypes are the rows."""
        if self.known is None or not self.model.kind.condenses:
            return np.full(len(self.model.codebook), np.nan)
        return np.asarray(self.known.votes.sum(axis=1))

    @cached_property
    def purity(self) -> Floats:
        if self.known is None or not self.model.kind.condenses:
            return self.won
        right = self.known.votes[np.arange(len(self.won)), self.model.codebook.labels]
        return np.asarray(np.divide(right, self.won, out=np.full(len(right), np.nan), where=self.won > 0))

    def flag(self, prototype: int) -> str:
        if self.model.kind.has_grid and not self.won[prototype]:
            return ""  # the units between groups are meant to be empty
        if (parents := self.model.codebook.parents) is not None and prototype in parents:
            return _REFINED
        if self.won[prototype] == 0:
            return _IDLE
        return _MIXED if self.purity[prototype] < _IMPURE else ""

    def card(self, prototype: int) -> PrototypeCard:
        """The part that rows, documents and sequences have in common."""
        model, label = self.model, int(self.model.codebook.labels[prototype])
        facts, flag = self._facts(prototype), _FLAG_HELP.get(self.flag(prototype), "")
        rivals = tuple(model.classes[rival.label] for rival in self.rivals(prototype))
        name, sentence = model.names[prototype], self.sentence(prototype)
        return PrototypeCard(prototype, name, label, model.classes, facts, flag, sentence, rivals)

    def sentence(self, prototype: int) -> str:
        return BY_CHANCE if self.model.found_nothing else self.describe(prototype)

    def describe(self, prototype: int) -> str:
        """What sets it apart."""
        raise NotImplementedError

    def apart(self, prototype: int, rival: Rival | None) -> Floats:
        """In standard deviations from the rival, or else from the typical case."""
        return np.asarray(self.standardised[prototype] - (self.standardised[rival.prototype] if rival else 0))

    def compared(self, rival: Rival | None, phrases: list[str]) -> str:
        other = f"“{self.model.names[rival.prototype]}”" if rival else "the average case"
        if phrases:
            return f"Compared with {other}: {'; '.join(phrases)}."
        return f"No single {self.model.encoding.kind.part} sets it apart from {other}."

    def overview(self, _current: int | None) -> ChannelCurves | None:
        """All the prototypes as curves over time, if they are sequences."""
        return None

    def summary(self, prototype: int) -> str:
        label, won = self.model.classes[self.model.codebook.labels[prototype]], amount(self.won[prototype])
        purity = percent(self.purity[prototype], 0)
        return f"{self.model.names[prototype]}\nA prototype of {label}\nWins {won} rows, purity {purity}"

    def rivals(self, prototype: int) -> list[Rival]:
        if prototype not in self._rivals:
            self._rivals[prototype] = rivals_of(self.model, self.known, prototype)
        return self._rivals[prototype]

    def rival(self, prototype: int) -> int | None:
        return next((rival.prototype for rival in self.rivals(prototype)), None)

    def listing(self) -> Table:
        model, count = self.model, len(self.model.codebook)
        columns = [Column("Prototype", Kind.TEXT, np.array(model.names, object))]
        if not model.kind.condenses:
            rows = [Column("Row", Kind.NUMERIC, self.known.task.rows + 1.0)] if self.known else []
            return Table("prototypes", (*columns, *rows))
        notes = [self._note(at) for at in range(count)]
        if self.known:
            columns.append(Column("Rows", Kind.NUMERIC, self.won))
        if self.known and model.has_classes:
            columns.append(Column("Purity %", Kind.NUMERIC, (100 * self.purity).round()))
        if any(notes) and not model.kind.has_grid:  # a map always has some mixed units
            columns.append(Column("Note", Kind.TEXT, np.array(notes, object)))
        return Table("prototypes", tuple(columns))

    def table(self) -> tuple[Table, Floats]:
        """The codebook with names and classes first, and each cell's standard deviations from the typical row."""
        model, encoding = self.model, self.model.encoding
        dimensions = {name: at for at, name in enumerate(encoding.dimension_names)}
        unused = model.unused.features if model.unused else ()
        idle = {name for feature in unused for name in (feature.name, *feature.dimension_names)}
        table = codebook_table(replace(model, codebook=replace(model.codebook, prototypes=self.real)))
        columns, places = [Column("Prototype", Kind.TEXT, np.array(model.names, object))], [-1]
        for column in sorted(table.columns, key=lambda column: (column.role is not Role.CLASS, column.name in idle)):
            at = dimensions.get(column.name, -1)
            columns.append(replace(column, name=f"{column.name} ({NOT_USED})") if column.name in idle else column)
            if at >= 0 and (shares := self.as_shares(at)) is not None:
                columns.append(Column(self.dimension_names[at], Kind.NUMERIC, shares))
            places += [at] * (len(columns) - len(places))
        heat = np.pad(self.standardised, [(0, 0), (0, 1)])[:, places]
        names = distinct_names(column.name for column in columns)
        return Table("codebook", tuple(replace(c, name=name) for c, name in zip(columns, names, strict=True))), heat

    def difference(self, first: int, second: int) -> Bars:
        """Where two prototypes differ, in standard deviations."""
        model, encoding, pair = self.model, self.model.encoding, [first, second]
        values, labels = self.real[pair], model.codebook.labels.tolist()

        def text(dimension: int) -> str:
            feature, shares = encoding.feature_at(dimension), self.as_shares(dimension)
            if feature.categories or shares is not None:
                return " against ".join(
                    percent(v, 0) for v in (values[:, dimension] if shares is None else shares[pair])
                )
            own, other = map(feature.text, values[:, dimension])
            return f"both near {own}" if own == other else f"{own} against {other}"

        left, right = ((f"more in {model.names[at]}", labels[at]) for at in (second, first))
        apart = self.standardised[first] - self.standardised[second]
        measure = "Difference (standard deviations)"
        return Bars(self.dimension_names, apart, text, sides=(left, right), classes=model.classes, measure=measure)

    @property
    def difference_key(self) -> str:
        return "The largest differences come first, measured against each column's spread."

    def as_shares(self, dimension: int) -> Floats | None:
        """For a numeric column of two values, each prototype's share of the second."""
        feature = self.model.encoding.feature_at(dimension)
        return (
            share_of_second(feature, self.model.codebook.prototypes[:, dimension]) if len(feature.codes) == 2 else None
        )

    @cached_property
    def dimension_names(self) -> list[str]:
        """The dimensions' names, with the second value of a column that has two."""
        return [
            f"{name}={code_names(feature)[1]}" if len(feature.codes) == 2 else name
            for feature in self.model.encoding.features
            for name in feature.dimension_names
        ]

    def _note(self, prototype: int) -> str:
        pin = "pinned" if prototype in self.model.codebook.pinned else ""
        return ", ".join(filter(None, [self.flag(prototype), pin]))

    def _facts(self, prototype: int) -> tuple[str, ...]:
        model, label, facts = self.model, self.model.codebook.labels[prototype], []
        if (known := self.known) and self.won[prototype] > 0:
            votes = known.votes[prototype].copy()
            votes[label] = 0
            others = f" Most of the others are “{model.classes[votes.argmax()]}”." if votes.any() else ""
            purity = f", and {percent(self.purity[prototype], 0)} of them are “{model.classes[label]}” (purity)"
            won = f"It wins {amount(self.won[prototype])} training {model.encoding.kind}"
            facts.append(f"{won}{purity}.{others}" if model.has_classes else f"{won}.{others}")
        if known:
            place = model.encoded_codebook.prototypes[[prototype]]
            rows = known.nearest(place, prototype, _NEAREST_CASES, label).tolist()
            if cases := [known.name(row) for row in rows if known.task.y[row] == label]:
                facts.append(f"Nearest real cases{' of its class' * model.has_classes}: {', '.join(cases)}.")
        if (rival := self.rival(prototype)) is not None:
            facts.append(f"Main rival: “{model.names[rival]}”.")
        return tuple(facts)
