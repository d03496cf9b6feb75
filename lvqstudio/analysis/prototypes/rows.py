"""Prototypes of rows, column by column and in a sentence."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.real_values import code_names, share_of_second
from lvqstudio.analysis.prototypes.rivals import Rival
from lvqstudio.analysis.prototypes.summaries import PrototypeCard, PrototypeSummaries
from lvqstudio.analysis.prototypes.text_columns import card_words, words_phrase
from lvqstudio.data.column import Kind
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import dense
from lvqstudio.model.encoding.features import Feature
from lvqstudio.phrases import percent

_PHRASES = (3, 2)  # about the first rival, and the second
_MOST_TRIED = 50
_LEAST_TELLING = 0.1  # of the most telling column
_LEAST_GAP = 0.1  # standard deviations
_ALIKE = 0.95  # a squared correlation


class RowSummaries(PrototypeSummaries):
    def card(self, prototype: int) -> PrototypeCard:
        rivals = self.rivals(prototype)
        main = rivals[0] if rivals else None
        gaps = self._gaps(prototype, main)
        telling = sum((rival.share * rival.importances for rival in rivals), np.zeros(len(gaps)))
        card = replace(super().card(prototype), features=self._lines(prototype, main, telling, gaps))
        if not self.model.encoding.readings or self.model.found_nothing:
            return card
        ahead = sum((rival.share * self.apart(prototype, rival) for rival in rivals), 0 * self.apart(prototype, None))
        return replace(card, words=card_words(self.model, ahead, telling.clip(1e-6)))

    def describe(self, prototype: int) -> str:
        rivals: list[Rival | None] = [*self.rivals(prototype)] or [None]
        return " ".join(
            self.compared(rival, list(islice(self._phrases(prototype, rival), count)))
            for rival, count in zip(rivals, _PHRASES, strict=False)
        )

    @cached_property
    def _average(self) -> Floats:
        """What a prototype with no rival is compared with."""
        return np.asarray(self.model.encoding.unscale(self.typical[None], keep_in_range=True)[0])

    @cached_property
    def _plainness(self) -> Floats:
        """By feature, how much more readily it is named in a sentence."""
        return np.ones(len(self.model.encoding.features))

    def _gaps(self, prototype: int, rival: Rival | None) -> Floats:
        return np.maximum.reduceat(np.abs(self.apart(prototype, rival)), self.model.encoding.starts[:-1])

    def _lines(self, prototype: int, rival: Rival | None, telling: Floats, gaps: Floats) -> CardLines:
        return CardLines(self, prototype, np.lexsort((-gaps, -telling)))

    def _telling(self, prototype: int, rival: Rival | None, gaps: Floats) -> Floats:
        """How much each column deserves a phrase."""
        return rival.importances if rival else gaps

    def _phrases(self, prototype: int, rival: Rival | None) -> Iterator[str]:
        encoding, apart, gaps = self.model.encoding, self.apart(prototype, rival), self._gaps(prototype, rival)
        telling = self._telling(prototype, rival, gaps) * self._plainness
        said: list[int] = []  # the dimensions of the numbers that have been named
        for at in np.argsort(-telling, kind="stable")[:_MOST_TRIED].tolist():
            feature, start = encoding.features[at], int(encoding.starts[at])
            if telling[at] <= _LEAST_TELLING * telling.max():
                return
            if gaps[at] < _LEAST_GAP or any(self._alike(start, other) for other in said):
                continue
            dimensions = slice(start, int(encoding.starts[at + 1]))
            if at in encoding.readings:
                yield words_phrase(self.model, at, apart)
            elif rival and not self.model.kind.condenses and (feature.categories or feature.codes):  # two real rows
                own, other = (_cell(feature, self.real[each, dimensions]) for each in (prototype, rival.prototype))
                yield f"{feature.bare_name} “{own}” against “{other}”"
            elif feature.categories:
                yield _of_categories(feature, *self._shares(prototype, rival, dimensions))
            elif len(feature.codes) == 2:
                shares = share_of_second(feature, self._shares(prototype, rival, dimensions)[:, 0])
                yield _how_often(f"{feature.bare_name} “{code_names(feature)[1]}”", *shares)
            else:
                yield self._of_number(prototype, rival, start, bool(apart[start] > 0))
                said.append(start)

    def _shares(self, prototype: int, rival: Rival | None, dimensions: slice) -> Floats:
        """Its means and the rival's. A reader takes a share for a count of cases, so it is one wherever it can be."""
        means = self.model.codebook.prototypes[:, dimensions]
        pair = np.stack([means[prototype], means[rival.prototype] if rival else self._average[dimensions]])
        if self.known and rival and rival.rows:
            cells = self.known.values[:, dimensions]
            return np.stack([_means(cells[rows], own) for rows, own in zip(rival.rows, pair, strict=True)])
        return pair

    def _of_number(self, prototype: int, rival: Rival | None, dimension: int, is_more: bool) -> str:
        feature, own = self.model.encoding.feature_at(dimension), self.real[prototype, dimension]
        other = self.real[rival.prototype, dimension] if rival else feature.real_value(self._average[dimension])
        how = (("earlier", "later") if feature.kind is Kind.DATE else ("lower", "higher"))[is_more]
        if feature.name.replace(".", "").isdigit():  # a wavelength
            how += " at"
        if feature.text(own) != feature.text(other) and (own > other) == is_more:
            return f"{how} {feature.bare_name} ({feature.text(own)} against {feature.text(other)})"
        if own == other and self.known and rival and rival.rows:
            cells = self.known.values[:, dimension]
            above, below = (_shares_of(beyond(cells, own), cells, rival.rows) for beyond in (np.greater, np.less))
            side, shares = ("above", above) if np.ptp(above) >= np.ptp(below) else ("below", below)
            if np.ptp(shares) > 0.01:
                return _how_often(f"{feature.bare_name} {side} {feature.text(own)}", *shares)
        return f"{how} {feature.bare_name} on average"

    def _alike(self, dimension: int, other: int) -> bool:
        """Whether two columns say nearly the same, as the neighbouring bands of a spectrum do."""
        if self.known is None or self.model.encoding.is_share[dimension]:
            return False
        a, b = (values - values.mean() for values in dense(self.known.x)[:, [dimension, other]].T)
        return bool((a @ b) ** 2 > _ALIKE * (a @ a) * (b @ b))


def _cell(feature: Feature, values: Floats) -> str:
    return feature.categories[values.argmax()] if feature.categories else feature.text(values[0], exact=True)


def _of_categories(feature: Feature, own: Floats, other: Floats) -> str:
    """What it has more often, unless what it lacks is clearly more striking."""
    gaps = own - other
    at = int(gaps.argmax() if 1.5 * gaps.max() >= -gaps.min() else gaps.argmin())
    return _how_often(f"{feature.name} “{feature.categories[at]}”", own[at], other[at])


def _how_often(what: str, own: float, other: float) -> str:
    return f"{'more' if own > other else 'less'} often {what} ({percent(own, 0)} against {percent(other, 0)})"


def _means(cells: Floats, otherwise: Floats) -> Floats:
    counts = np.count_nonzero(~np.isnan(cells), axis=0)
    return np.where(counts > 0, np.nansum(cells, axis=0) / np.maximum(counts, 1), otherwise)


def _shares_of(holds: Floats, cells: Floats, groups: tuple[Indices, Indices]) -> Floats:
    return np.array([holds[rows].sum() / max(np.count_nonzero(~np.isnan(cells[rows])), 1) for rows in groups])
