"""A later file's columns beside those of training, as the matching screen shows them."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lvqstudio.data.column import Kind
from lvqstudio.data.matching.distributions import Floats, coarse, label_shares, quantiles
from lvqstudio.data.matching.labels import accepted_labels
from lvqstudio.data.matching.later_file import LaterFile
from lvqstudio.data.matching.problems import ColumnMatch
from lvqstudio.data.matching.schema import Use
from lvqstudio.data.values.convert import as_numbers
from lvqstudio.data.values.labels import loosely, positions

_MOST_LABELS = 12
_MOST_COLUMNS = 40
_WIDE_RANGE = 100  # from which an axis is logarithmic


@dataclass(frozen=True)
class Spread:
    places: tuple[float, ...]  # of the quantiles, from 0 to 1 along an axis that both files share
    text: str


@dataclass(frozen=True, eq=False)
class SideBySide:
    """Each pair is of training and of the later file."""

    match: ColumnMatch
    spreads: tuple[Spread | None, Spread | None]
    shares: tuple[Mapping[str, float], Mapping[str, float]]
    labels: Mapping[str, str | None]  # theirs that can be matched, each with ours; None if it has none yet

    @classmethod
    def of(cls, match: ColumnMatch, given: Mapping[str, str]) -> "SideBySide":
        source, prepared = match.source, match.prepared
        own = label_shares(match.theirs) if match.theirs and source.labels else {}
        if own or source.prepared_kind is Kind.NOMINAL:
            shares = label_shares(prepared) if prepared else {}
            is_lost = any(label not in shares for label in match.unknown)  # words, where numbers were expected
            return cls(match, (None, None), (source.shares, own if is_lost else shares), _labels(match, own, given))
        has_numbers = prepared and prepared.kind in (Kind.NUMERIC, Kind.DATE)
        theirs = quantiles(as_numbers(prepared)) if prepared and has_numbers else np.empty(0)
        return cls(match, _spreads(np.array(source.quantiles), theirs, source.prepared_kind), ({}, {}), {})


def side_by_side(later: LaterFile, first: list[str], search: str) -> tuple[list[SideBySide], int]:
    """The columns whose names hold the search text, the `first` ones leading, and how many more there are."""
    wanted = loosely(search)
    found = [m for m in later.columns if m.source.use is not Use.OTHER and wanted in loosely(m.source.name)]
    leading = set(first)
    found.sort(key=lambda match: match.source.name not in leading)
    shown = [SideBySide.of(match, later.matching.labels.get(match.source.name, {})) for match in found[:_MOST_COLUMNS]]
    return shown, len(found) - len(shown)


def _labels(match: ColumnMatch, shares: Mapping[str, float], given: Mapping[str, str]) -> dict[str, str | None]:
    own = [label for label in shares if label not in match.source.missing_codes]
    if len(own) > _MOST_LABELS:
        own = [label for label in own if label in given or label in match.unknown][: 2 * _MOST_LABELS]
    known = accepted_labels(match.source)
    found = zip(own, positions(own, known).tolist(), strict=True)
    return {label: given.get(label, known[at] if at >= 0 else None) for label, at in found}


def _spreads(ours: Floats, theirs: Floats, kind: Kind | None) -> tuple[Spread | None, Spread | None]:
    both = np.concatenate([ours, theirs])
    if not len(both):
        return None, None
    is_wide = both.min() > 0 and both.max() / _WIDE_RANGE > both.min()
    ends = np.log([both.min(), both.max()]) if is_wide else np.array([both.min(), both.max()])

    def spread(points: Floats) -> Spread | None:
        if not len(points):
            return None
        places = np.interp(np.log(points) if is_wide else points, ends, [0, 1])
        rounded = coarse(points)
        low, middle, high = (_text(rounded[at], kind) for at in (0, len(points) // 2, -1))
        return Spread(tuple(places.tolist()), middle if low == high else f"{middle} ({low} to {high})")

    return spread(ours), spread(theirs)


def _text(value: float, kind: Kind | None) -> str:
    return str(np.datetime64(round(value), "D")) if kind is Kind.DATE else f"{value:,.10g}"
