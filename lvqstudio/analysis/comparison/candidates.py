"""Choosing what to compare: variants, a sweep of one setting, baselines, and sets of columns."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from lvqstudio.analysis.comparison.baselines import BASELINES, MAJORITY
from lvqstudio.analysis.comparison.column_sets import ColumnSet, require_distinct
from lvqstudio.analysis.comparison.results import Candidate
from lvqstudio.catalogue.kinds import ROWS, CaseKind
from lvqstudio.catalogue.settings import SETTINGS, as_text
from lvqstudio.catalogue.variants import VARIANTS, Variant
from lvqstudio.errors import InputError
from lvqstudio.phrases import listed

USUAL_METHODS = ("auto", "mrslvq", "gmlvq", "glvq", "lvq1")
BASELINE_VARIANT = "knn"  # the one variant that comes with the baselines
MOST_CANDIDATES = 60


@dataclass(frozen=True)
class Sweep:
    """The values to try for one setting."""

    name: str
    values: tuple[Any, ...]

    @classmethod
    def of(cls, name: str, typed: str) -> "Sweep":
        """Commas part the values, or else semicolons, for values that hold commas."""
        if name not in SETTINGS:
            raise InputError(f"There is no setting “{name}”. The settings are {', '.join(SETTINGS)}.")
        setting = SETTINGS[name]
        values = [setting.parse(part.strip()) for part in typed.split(";" if ";" in typed else ",") if part.strip()]
        if not values:
            raise InputError(f"Give the values of {name} to try, with commas between them.")
        return cls(name, tuple({as_text(setting, value): value for value in values}.values()))


def variants_for(names: Iterable[str], kinds: Collection[CaseKind]) -> list[str]:
    """The variants that can learn from every kind."""
    return [name for name in names if all(map(VARIANTS[name].takes, kinds))]


def used_settings(names: Iterable[str], kinds: Collection[CaseKind]) -> set[str]:
    return {used for name in names if name in VARIANTS for kind in kinds for used in VARIANTS[name].uses_on(kind)}


def make_candidates(
    names: Iterable[str],
    values: Mapping[str, Any],
    sweep: Sweep | None = None,
    baselines: bool = True,
    kinds: Collection[CaseKind] = (ROWS,),
) -> tuple[Candidate, ...]:
    """Each variant takes those of `values` that it uses."""
    if baselines:
        names = [*names, BASELINE_VARIANT, *BASELINES]
    names = list(dict.fromkeys(names))
    if unknown := [name for name in names if name not in VARIANTS and name not in BASELINES]:
        raise InputError(f"There is no method {listed(unknown)}. Choose from {', '.join({**VARIANTS, **BASELINES})}.")
    if sweep and sweep.name not in used_settings(names, kinds):
        users = [variant.title for name, variant in VARIANTS.items() if sweep.name in used_settings([name], kinds)]
        remedy = (
            f"It belongs to {listed(users, most=3)}"
            if users
            else f"It does not apply to {' or '.join(sorted(map(str, kinds)))}"
        )
        raise InputError(f"None of these methods uses the setting {sweep.name}. {remedy}.")
    candidates = [each for name in names if name in VARIANTS for each in _swept(VARIANTS[name], values, sweep)]
    candidates += [Candidate(name, baseline.title) for name, baseline in BASELINES.items() if name in names]
    if not candidates:
        raise InputError("There is nothing to compare. Choose at least one method.")
    return within_limit(candidates)


def on_each_set(methods: Sequence[Candidate], sets: Sequence[ColumnSet]) -> tuple[Candidate, ...]:
    """A row for each method and set of columns. The majority class looks at no column, so it keeps its one row."""
    if len(sets) < 2:
        raise InputError("It takes two sets of columns to compare. Add a set, such as the routine columns alone.")
    require_distinct(sets)
    learners = [each for each in methods if each.name != MAJORITY]
    crossed = [
        replace(
            method,
            title=f"{columns.name}, {method.title}" if len(learners) > 1 else columns.name,
            columns=columns,
            method_title=method.title,
        )
        for method in learners
        for columns in sets
    ]
    return within_limit([*crossed, *(each for each in methods if each.name == MAJORITY)])


def within_limit(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    if len(candidates) > MOST_CANDIDATES:
        raise InputError(
            f"That makes {len(candidates):,} rows, and the limit is {MOST_CANDIDATES}. Choose fewer of them."
        )
    return tuple(candidates)


def shared_changes(candidates: Sequence[Candidate], kind: CaseKind) -> dict[str, Any]:
    """The settings that were changed for all variants that use them. A swept one is in the titles instead."""
    chosen = [(VARIANTS[each.name], each.settings) for each in candidates if each.settings]
    changes = {name: value for variant, settings in chosen for name, value in variant.changes(settings).items()}
    return {
        name: value
        for name, value in changes.items()
        if name in used_settings(VARIANTS, [kind])
        and all(getattr(settings, name) == value for variant, settings in chosen if name in variant.uses)
    }


def in_words(values: Mapping[str, Any]) -> str:
    return "; ".join(f"{SETTINGS[name].label.lower()} {as_text(SETTINGS[name], values[name])}" for name in values)


def _swept(variant: Variant, values: Mapping[str, Any], sweep: Sweep | None) -> list[Candidate]:
    if not sweep or sweep.name not in variant.uses:
        return [Candidate(variant.name, variant.title, variant.settings(values))]
    return [
        Candidate(variant.name, f"{variant.title}, {in_words(own)}", variant.settings({**values, **own}))
        for own in ({sweep.name: value} for value in sweep.values)
    ]
