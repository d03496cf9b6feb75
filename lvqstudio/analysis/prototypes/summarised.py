"""Prototypes of summary features. They have no course in time, so real sequences are shown beside them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lvqstudio.analysis.prototypes.card_lines import CardLines
from lvqstudio.analysis.prototypes.channels import FEWEST_IN_A_BAND, ChannelCurves, SequenceCurve, middle_half
from lvqstudio.analysis.prototypes.rivals import Rival
from lvqstudio.analysis.prototypes.rows import RowSummaries
from lvqstudio.analysis.prototypes.summaries import PrototypeCard
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.table import Table
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.points import Points
from lvqstudio.model.encoding.features import Feature, matching_columns, numbers
from lvqstudio.model.encoding.summaries import SummaryBlock
from lvqstudio.model.model import Model

_PREFERRED = 3
_MOST_CHANNELS, _MOST_CLASSES, _MOST_IN_A_BAND = 3, 8, 100


class SummaryFeatureSummaries(RowSummaries):
    def card(self, prototype: int) -> PrototypeCard:
        card, known, rival = super().card(prototype), self.known, self.rival(prototype)
        telling = np.zeros(self.model.encoding.width)
        for line, summary in enumerate(card.features[:10]):
            telling[summary.position] = 2.0**-line
        shown = _Shown.ranked(self.model, telling)
        if known is None or not shown.channels:
            return card
        table, row = known.task.table, self._nearest(known, prototype)
        curves = [shown.curve(table, row, card.label)]
        caption = f"The prototype has no curve of its own. This is the real case nearest to it, {known.name(row)}."
        if rival is not None:
            curves.insert(0, shown.curve(table, other := self._nearest(known, rival), None))
            caption += f" Grey: that nearest to “{self.model.names[rival]}”, {known.name(other)}."
        return replace(card, cases=shown.chart(curves, caption))

    @cached_property
    def _plainness(self) -> Floats:
        """Many features say about the same, and spread or energy is sooner understood than an inflection rate."""
        block = self.model.encoding.block(SummaryBlock)
        return np.array([_PREFERRED if key in block.plan.basic else 1.0 for _, key in block.sources])

    def _telling(self, prototype: int, rival: Rival | None, gaps: Floats) -> Floats:
        """Features that all part the classes share the importance by chance, so the one that does it best is named."""
        return np.asarray(super()._telling(prototype, rival, gaps) * (rival.clearness.clip(1) if rival else 1))

    def _lines(self, prototype: int, rival: Rival | None, telling: Floats, gaps: Floats) -> CardLines:
        """In the order of the sentence."""
        by_rival = (each.share * self._telling(prototype, each, gaps) for each in self.rivals(prototype))
        return super()._lines(prototype, rival, sum(by_rival, 0 * telling) * self._plainness, gaps)

    def _nearest(self, known: TrainingRows, prototype: int) -> int:
        codebook = self.model.encoded_codebook
        return int(known.nearest(codebook.prototypes[[prototype]], prototype, 1, int(codebook.labels[prototype]))[0])

    def class_curves(self) -> ChannelCurves | None:
        """The usual course of each class, in which no single case shows."""
        relevances, known = self.model.relevances(), self.known
        shown = _Shown.ranked(self.model, self.standardised.var(axis=0) if relevances is None else relevances)
        if known is None or not shown.channels or len(self.model.classes) > _MOST_CLASSES:
            return None
        curves = [
            middle_half([shown.values(known.task.table, row) for row in rows[:_MOST_IN_A_BAND].tolist()], label)
            for label in range(len(self.model.classes))
            if len(rows := known.sample[known.y == label]) >= FEWEST_IN_A_BAND
        ]
        caption = (
            "Each class's median at each time, within its middle half, in its card's colour. These are not prototypes."
        )
        return shown.chart(curves, caption) if curves else None


def beside_nearest(
    model: Model, table: Table, row: int, x: Points, prototype: int, known: TrainingRows | None, support: Floats
) -> ChannelCurves | None:
    """A sequence in the channels that decided, with the nearest training sequence of the prototype's class."""
    shown, label = _Shown.ranked(model, np.abs(support)), int(model.codebook.labels[prototype])
    curves, caption = [replace(shown.curve(table, row, None), is_case=True)], "Dark: this case."
    if known:
        other = int(known.nearest(x, prototype, 1, label)[0])
        curves.insert(0, shown.curve(known.task.table, other, int(known.task.y[other])))
        caption += f" Coloured: the similar {known.described(other)}."
    return shown.chart(curves, caption) if shown.channels else None


@dataclass(frozen=True, eq=False)
class _Shown:
    """The numeric channels from which the most telling features come."""

    model: Model
    channels: tuple[Feature, ...]

    @classmethod
    def ranked(cls, model: Model, by_feature: Floats) -> "_Shown":
        block = model.encoding.block(SummaryBlock)
        totals = np.bincount([at for at, _ in block.sources], by_feature, len(block.channels))
        order: Indices = np.argsort(-totals, kind="stable")
        numeric = [block.channels[at] for at in order.tolist() if not block.channels[at].categories]
        return cls(model, tuple(numeric[:_MOST_CHANNELS]))

    def values(self, table: Table, row: int) -> Floats:
        assert table.frames
        own = slice(table.frames.starts[row], table.frames.stops[row])
        columns = matching_columns(self.channels, table.measured) if self.channels else []
        return np.array([numbers(column, own) for column in columns], float).T

    def curve(self, table: Table, row: int, label: int | None) -> SequenceCurve:
        return SequenceCurve.of(self.values(table, row), label)

    def chart(self, curves: list[SequenceCurve], caption: str) -> ChannelCurves:
        return ChannelCurves([each.title for each in self.channels], tuple(curves), self.model.classes, caption)
