"""What a model keeps of its training file: how it was read, the steps, and coarse summaries of the columns."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from operator import attrgetter

import numpy as np

from lvqstudio.data.column import Column, Kind, Role
from lvqstudio.data.matching.distributions import coarse, label_shares, quantiles
from lvqstudio.data.options import Conventions, DetectionLimit, FileKind, ReadOptions
from lvqstudio.data.preparation.columns import MarkMissing, RenameColumn
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.preparation.steps import ReadAsDates, RenameLabels, SetKind
from lvqstudio.data.preparation.turn import Turn
from lvqstudio.data.roles.names import numbered
from lvqstudio.data.table import RowFilter, Step, Table
from lvqstudio.data.values.axis import FEWEST_BANDS, unit_named_in
from lvqstudio.data.values.cell_text import MISSING_WORDS
from lvqstudio.data.values.convert import as_numbers
from lvqstudio.data.values.numbers import PLAIN_NUMBER

_MOST_LABELS = 200  # a model pools the rarer ones, and does not keep their names


class Use(StrEnum):
    """What a column of a later file is for, the most pressing first."""

    INPUT = "input"
    CLASS = "class"
    SELECTION = "selection"  # it tells which cases training would have left out
    OTHER = "other"


@dataclass(frozen=True)
class Source:
    """A column of the training file. Its summaries are of the training rows, after the steps."""

    name: str
    kind: Kind | None  # None if any kind will do, as for the names of sequences
    use: Use = Use.INPUT
    unit: str = ""
    new_name: str = ""  # these three are set where the steps or the role changed them
    new_kind: Kind | None = None
    new_unit: str = ""
    missing_codes: tuple[str, ...] = ()
    labels: Mapping[str, str] = field(default_factory=dict)  # each label or code, and what the steps make of it
    shares: Mapping[str, float] = field(default_factory=dict)
    quantiles: tuple[float, ...] = ()
    lowest: float | None = None
    highest: float | None = None

    @property
    def prepared_name(self) -> str:
        return self.new_name or self.name

    @property
    def prepared_kind(self) -> Kind | None:
        return self.new_kind or self.kind


@dataclass(frozen=True)
class Schema:
    """All that it takes to make of a later file what was made of the training file."""

    sources: tuple[Source, ...]
    inputs: tuple[str, ...]  # the prepared columns without which there is no answer
    class_name: str = ""
    sequence: str = ""  # the prepared column that names each row's sequence
    steps: tuple[Step, ...] = ()
    names: tuple[str, ...] = ()  # of all the file's columns in order, for a later one without a header
    conventions: Conventions = field(default_factory=Conventions)
    missing: tuple[str, ...] | None = None
    keep_footer: bool = False
    detection_limit: DetectionLimit = DetectionLimit.LIMIT

    @classmethod
    def of(cls, table: Table, inputs: Sequence[str], others: Sequence[str] = ()) -> "Schema":
        """For a prepared table. Only the steps that lead to its class, the `inputs` or the `others` are kept."""
        frames = [column.name for role in (Role.SEQUENCE, Role.TIME) for column in table.with_role(role)]
        inputs = [name for name in (*inputs, *frames) if name in table.by_name]
        class_name = table.class_column.name if table.class_column else ""
        uses = dict.fromkeys(others, Use.OTHER) | ({class_name: Use.CLASS} if class_name else {})
        first = {column.name: column for column in table.first_columns or table.columns}
        options = table.options or ReadOptions()
        # Codes that reading took as missing become a step, which also serves a data frame and keeps them as typed.
        codes = tuple(filter(PLAIN_NUMBER.fullmatch, options.missing or ()))
        joined = {name for step in table.steps if isinstance(step, Join) for name in step.writes}
        marking = [MarkMissing(tuple(name for name in first if name not in joined), codes)] if codes else []
        lineage = _Lineage(table, [*marking, *table.steps], uses | dict.fromkeys(inputs, Use.INPUT))
        places = {name: at for at, name in enumerate(first)}
        names = sorted(lineage.uses, key=lambda name: places.get(name, len(places)))
        return cls(
            tuple(filter(None, (lineage.source(name, first.get(name)) for name in names))),
            tuple(inputs),
            class_name,
            next((column.name for column in table.with_role(Role.SEQUENCE)), ""),
            tuple(reversed(lineage.steps)),
            tuple(first),
            table.conventions,
            options.missing and tuple(word for word in options.missing if word not in codes),
            options.keep_footer,
            options.detection_limit,
        )

    @cached_property
    def input_steps(self) -> tuple[Step, ...]:
        """Those that an input depends on."""
        names, needed = set(self.inputs), list[Step]()
        for step in reversed(self.steps):
            if not names.isdisjoint(step.writes):
                names.update(step.reads)
                needed.insert(0, step)
        return tuple(needed)

    @cached_property
    def bands(self) -> dict[str, float]:
        """The training file's longest run of names that differ only in a number, and each one's number."""
        runs: dict[str, dict[str, float]] = defaultdict(dict)
        for name in self.names or [source.name for source in self.sources]:
            pattern, number = ("#", float(name)) if PLAIN_NUMBER.fullmatch(name) else numbered(name)
            if number is not None:
                runs[pattern][name] = number
        return max(runs.values(), key=len, default={})

    @property
    def axis_unit(self) -> str:
        return self.conventions.axis_unit or unit_named_in(next(iter(self.bands), ""))

    @cached_property
    def file_kind(self) -> FileKind | None:
        """What a file that holds a single case would be."""
        if self.sequence:
            return FileKind.RECORDINGS
        inputs = [source for source in self.sources if source.use is Use.INPUT]
        in_run = sum(source.name in self.bands and source.kind is Kind.NUMERIC for source in inputs)
        is_spectrum = len(self.bands) >= FEWEST_BANDS and 2 * in_run >= len(inputs)
        return FileKind.SPECTRA if is_spectrum else self.conventions.files

    @cached_property
    def _missing_words(self) -> tuple[str, ...] | None:
        """A word such as NA that was a label in training must not be guessed to be missing."""
        labels = MISSING_WORDS.intersection(label for source in self.sources for label in source.labels)
        return tuple(sorted(MISSING_WORDS - labels)) if labels and self.missing is None else self.missing

    def options(self, names: Mapping[str, str] | None = None) -> ReadOptions:
        """How to read a later file, which may have its own `names` for the sources."""
        by_name = {
            name: source
            for source in self.sources
            if (name := source.name if names is None else names.get(source.name))
        }

        def limits(of_words: Mapping[str, float], extreme: Callable[[Source], float | None]) -> dict[str, float]:
            found = {name: of_words.get(source.name, extreme(source)) for name, source in by_name.items()}
            return {name: limit for name, limit in found.items() if limit is not None}

        return ReadOptions(
            keep_footer=self.keep_footer,
            missing=self._missing_words,
            detection_limit=self.detection_limit,
            earlier=replace(self.conventions, files=self.file_kind),
            kinds={name: source.kind for name, source in by_name.items() if source.kind},
            lowest=limits(self.conventions.lowest, attrgetter("lowest")),
            highest=limits(self.conventions.highest, attrgetter("highest")),
        )


@dataclass(frozen=True, eq=False)
class PendingSchema:
    """A schema that is worked out when it is first needed. For thousands of columns, that would keep Stop waiting."""

    table: Table
    inputs: Sequence[str]
    others: Sequence[str]

    @cached_property
    def schema(self) -> Schema:
        return Schema.of(self.table, self.inputs, self.others)


class _Lineage:
    """Follows columns from a prepared table back through its steps. Names are those before the steps passed so far."""

    def __init__(self, table: Table, steps: Sequence[Step], uses: dict[str, Use]) -> None:
        self.uses = uses
        self.steps: list[Step] = []  # the last first, as in `_own_steps`
        self._own_steps: dict[str, list[Step]] = defaultdict(list)
        self._prepared = dict(table.by_name)
        for step in reversed(steps):
            if kept := step.for_model(table):
                self._pass(kept)

    def _pass(self, step: Step) -> None:
        written = [name for name in step.writes if name in self.uses]
        if isinstance(step, RenameColumn):
            self._rename(step.new_name, step.name)
        elif isinstance(step, RowFilter):
            self._need(step.reads, Use.SELECTION)
        elif isinstance(step, MarkMissing | SetKind | ReadAsDates):
            # Apart, so that a fault in a column that is not needed does not stop the step for one that is.
            for needed in (True, False):
                if columns := tuple(name for name in written if (self.uses[name] is Use.INPUT) is needed):
                    self.steps.append(replace(step, columns=columns))
            self._note(step, written)
            return
        elif isinstance(step, Join):
            step = replace(step, columns={theirs: ours for theirs, ours in step.columns.items() if ours in self.uses})
        elif written and written[0] in step.reads:
            self._note(step, written)
        elif written:
            for name in written:
                self._need(step.reads, self.uses.pop(name))
                self._own_steps.pop(name, None)
        if written or isinstance(step, RowFilter | Turn):
            self.steps.append(step)
            for name in step.reads:
                self._own_steps.setdefault(name, [])

    def _rename(self, new: str, old: str) -> None:
        if new in self._prepared:
            self._prepared[old] = self._prepared.pop(new)
        if new in self.uses:
            self.uses[old], self._own_steps[old] = self.uses.pop(new), self._own_steps.pop(new, [])

    def _need(self, names: Sequence[str], use: Use) -> None:
        for name in names:
            self.uses[name] = min(self.uses.get(name, use), use, key=list(Use).index)

    def _note(self, step: Step, names: Sequence[str]) -> None:
        for name in names:
            self._own_steps[name].append(step)

    def source(self, name: str, first: Column | None) -> Source | None:
        """None for a column that needs nothing done to it, and need not be there."""
        prepared, use = self._prepared.get(name), self.uses[name]
        if prepared is None or (use is Use.OTHER and name not in self._own_steps and not prepared.levels):
            return None
        steps, first = self._own_steps.get(name, []), first or prepared
        kind = _kind_to_read(first, prepared)
        source = Source(
            name,
            kind,
            use,
            first.unit,
            "" if prepared.name == name else prepared.name,
            None if prepared.kind is kind or kind is None else prepared.kind,
            "" if prepared.unit == first.unit else prepared.unit,
            tuple(code for step in steps if isinstance(step, MarkMissing) for code in step.codes),
        )
        return source if prepared.is_personal else _with_summaries(source, prepared, steps)


def _kind_to_read(first: Column, prepared: Column) -> Kind | None:
    if prepared.role in (Role.SEQUENCE, Role.TIME, Role.GROUP):
        return None
    kind = first.natural_kind or first.kind
    is_worded = {kind, prepared.kind} == {Kind.TEXT, Kind.NOMINAL} or prepared.kind is Kind.TEXT
    return prepared.kind if is_worded else kind


def _with_summaries(source: Source, prepared: Column, steps: Sequence[Step]) -> Source:
    if prepared.kind is not Kind.NOMINAL and len(points := quantiles(values := as_numbers(prepared))):
        ends = [float(end.reduce(values)) if prepared.kind is Kind.NUMERIC else None for end in (np.fmin, np.fmax)]
        source = replace(source, quantiles=coarse(points), lowest=ends[0], highest=ends[1])
    if source.use is Use.OTHER and not steps:
        return source
    shares = label_shares(prepared, only_codes=True)
    if not shares or (len(shares) > _MOST_LABELS and source.use is not Use.CLASS):
        return source
    labels = {label: label for label in shares}
    for step in steps:
        if isinstance(step, RenameLabels):
            changed = {*step.new_names, *step.new_names.values()}
            untouched = {label: last for label, last in labels.items() if label not in changed}
            labels = {old: labels[new] for old, new in step.new_names.items() if new in labels} | untouched
    return replace(source, labels=labels, shares={label: round(share, 2) for label, share in shares.items()})
