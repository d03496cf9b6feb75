"""What stands in the way of an answer for a later file, and what would mend it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.matching import labels, units
from lvqstudio.data.matching.distributions import FEWEST_VALUES, Factor, likely_factor
from lvqstudio.data.matching.matching import Matching
from lvqstudio.data.matching.replaying import Replayed
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.preparation.join import Join
from lvqstudio.data.table import Table
from lvqstudio.errors import MatchError
from lvqstudio.phrases import listed

_MOST_TOLD = 5


@dataclass(frozen=True, eq=False)
class ColumnMatch:
    """A column of training, and how a later file supplies it."""

    source: Source
    theirs: Column | None  # as it was read
    is_suggested: bool = False  # and not yet accepted
    prepared: Column | None = None  # in the rows that are like those of training
    unknown: tuple[str, ...] = ()  # their labels that are not matched
    problem: str = ""
    is_needed: bool = False  # there is no answer while it has the problem
    suggestion: Matching = field(default_factory=Matching)
    is_estimate: bool = False  # the suggested factor
    lacks_factor: bool = False  # it is in another unit, and no factor can be suggested
    blanks: tuple[str, ...] = ()  # options that the user has to complete, where nothing can be suggested


def find_problems(
    matches: Sequence[ColumnMatch], replayed: Replayed, matching: Matching, file: str, needs_class: bool
) -> tuple[ColumnMatch, ...]:
    inside = ~replayed.outside
    rows = inside if FEWEST_VALUES <= inside.sum() < len(inside) else None

    def in_rows(column: Column | None) -> Column | None:
        return column if column is None or rows is None else column.take(rows)

    prepared = [in_rows(replayed.table.by_name.get(match.source.prepared_name)) for match in matches]
    far = units.plain_factors(
        [(m.source, c) for m, c in zip(matches, prepared, strict=True) if c and m.theirs and m.source.use is Use.INPUT]
    )
    lacking = replayed.lacking | (replayed.lacking_for_class if needs_class else frozenset())
    found = []
    for match, column in zip(matches, prepared, strict=True):
        source, theirs = match.source, in_rows(match.theirs)
        is_needed = source.use is Use.INPUT or (needs_class and source.use is Use.CLASS)
        if theirs is None:
            is_needed = source.name in lacking
            problem = f"{file} lacks this column." if is_needed else ""
            match = replace(match, problem=problem, is_needed=is_needed, blanks=(f"COLUMN={source.name}",))
        elif not match.problem and source.use is not Use.OTHER:
            match = replace(match, prepared=column, is_needed=is_needed)
            match = _with_labels(match, theirs, matching, file)
            if not match.problem and theirs.kind is Kind.NUMERIC and source.name not in matching.factors:
                match = _with_unit(match, theirs, far.get(source.name), file)
        if theirs and match.is_suggested:
            problem = f"{file} lacks “{source.name}”, which may be its “{theirs.name}”. {match.problem}".strip()
            suggestion = Matching({source.name: theirs.name}) | match.suggestion
            match = replace(match, problem=problem, is_needed=True, suggestion=suggestion)
        found.append(match)
    return tuple(found)


def _with_labels(match: ColumnMatch, theirs: Column, matching: Matching, file: str) -> ColumnMatch:
    source, given = match.source, matching.labels.get(match.source.name, {})
    if not source.labels:
        is_worded = source.kind is Kind.NUMERIC and len(theirs.values) >= FEWEST_VALUES and not given
        if is_worded and labels.word_share(theirs) == 1 and match.prepared and match.prepared.is_missing().all():
            problem = f"In {file}, “{theirs.name}” holds words, but the model was trained on numbers."
            return replace(match, problem=problem, blanks=(f"COLUMN={source.name}",))
        return match
    if theirs.kind is Kind.NUMERIC and (source.name in matching.factors or units.PERCENT in (source.unit, theirs.unit)):
        return match
    unknown = labels.unknown_labels(theirs, source, given)
    match = replace(match, unknown=tuple(unknown))
    if not labels.is_coded_otherwise(theirs, source, unknown) or (given and not any(map(labels.is_word, unknown))):
        return match
    suggested = labels.suggest_labels(theirs, source)
    return replace(
        match,
        problem=f"In {file}, “{theirs.name}” has {listed(unknown, 4)} where training had {listed(source.labels, 4)}.",
        suggestion=Matching(labels={source.name: {**suggested, **given}} if suggested else {}),
        blanks=() if suggested else tuple(f"{source.name}:{label}=LABEL" for label in unknown[:_MOST_TOLD]),
    )


def _with_unit(match: ColumnMatch, theirs: Column, factor: Factor | None, file: str) -> ColumnMatch:
    source, prepared = match.source, match.prepared
    if stated := units.stated_units(source, theirs):
        problem = f"In {file}, “{theirs.name}” is in {stated[0]}, but the model was trained on {stated[1]}."
        if prepared and prepared.kind is Kind.NUMERIC:
            factor = likely_factor(source.quantiles, prepared.values)
    elif factor:
        size = f"{max(factor.value, 1 / factor.value):,.10g} times {'smaller' if factor.value > 1 else 'larger'}"
        problem = (
            f"In {file}, “{theirs.name}” seems to be in another unit: its values are about {size} than in training."
        )
    else:
        return match
    if factor is None:
        return replace(match, problem=problem, lacks_factor=True, blanks=(f"{theirs.name}*FACTOR={source.name}",))
    suggestion = Matching({source.name: theirs.name}, {source.name: factor.value})
    return replace(match, problem=problem, suggestion=suggestion, is_estimate=not factor.is_power_of_ten)


def match_error(table: Table, problems: Sequence[ColumnMatch], schema: Schema) -> MatchError:
    lacking = [match.source.name for match in problems if match.theirs is None]
    others = [match for match in problems if match.theirs]
    sentences = [match.problem for match in others[:_MOST_TOLD]]
    if len(others) > _MOST_TOLD:
        sentences.append(f"{len(others) - _MOST_TOLD:,} more columns need matching.")
    if lacking:
        noun = "the column" if len(lacking) == 1 else "the columns"
        sentences.append(
            f"{table.name} lacks {noun} {listed(lacking)}, which the model needs. "
            f"Its columns are {listed(table.by_name)}."
        )
        for step in schema.steps:
            if isinstance(step, Join) and not set(step.writes).isdisjoint(lacking):
                sentences.append(f"Training joined {step.source} by “{step.on}”, so this file may need a join too.")
    options = []
    for match in [*others[:_MOST_TOLD], *[match for match in problems if match.theirs is None][:_MOST_TOLD]]:
        options += [*([] if match.lacks_factor else match.suggestion.options()), *match.blanks]
    remarks = ["These are suggestions, so check them."] if any(match.suggestion for match in others) else []
    if estimated := [match.source.name for match in others if match.is_estimate]:
        remarks.append(f"The factor for {listed(estimated)} is an estimate: give the exact one.")
    if any(match.blanks for match in problems):
        remarks.append("Replace each word in capitals.")
    if any(match.lacks_factor or match.suggestion.factors for match in others):
        remarks.append("A factor of *1 says that the values are right as they are.")
    return MatchError(" ".join(sentences), options, " ".join(remarks))
