"""Prototypes of sequences as curves over their class's sequences, and the alignment behind an answer."""

import math
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.prototypes.channels import ChannelCurves, Channels
from lvqstudio.analysis.prototypes.summaries import PrototypeCard, PrototypeSummaries
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import Points
from lvqstudio.engine.warping import Warping
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.model import Model

_MOST_OWN, _MOST_OTHERS, _MOST_PROTOTYPES = 25, 25, 120
_ALIGNED_CHANNELS = 4
_PARTS = ("early on", "in the middle", "late on")
_PHRASES = 3
_NOTABLE = 0.25  # standard deviations
_EVEN = 0.6  # of the strongest third, which the others must reach for a difference to hold throughout


class SequenceSummaries(PrototypeSummaries):
    def card(self, prototype: int) -> PrototypeCard:
        label = int(self.model.codebook.labels[prototype])
        channels = Channels.ranked(self.model, self._from_main_rival(prototype) ** 2)
        curves = []
        caption = "The thick line is the prototype."
        if known := self.known:
            own = known.own_rows(prototype)
            for rows, most, colour in ((~own, _MOST_OTHERS, None), (own, _MOST_OWN, label)):
                drawn = np.random.default_rng(0).permutation(np.flatnonzero(rows))[:most]
                curves += [channels.sequence(known.x, at, colour) for at in drawn.tolist()]
            caption += " Thin lines are its own kind of sequences, and grey ones the others."
        chart = channels.chart([*curves, channels.prototype(prototype)], caption)
        return replace(super().card(prototype), curves=chart)

    def overview(self, current: int | None) -> ChannelCurves:
        """All the prototypes together."""
        channels, count = Channels.ranked(self.model, self.standardised.var(axis=0)), len(self.model.codebook)
        curves = [channels.prototype(at, bold=False) for at in range(0, count, math.ceil(count / _MOST_PROTOTYPES))]
        if current is not None:
            curves.append(channels.prototype(current))
        return channels.chart(curves, "")

    def _from_main_rival(self, prototype: int) -> Floats:
        return self.apart(prototype, next(iter(self.rivals(prototype)), None))

    def describe(self, prototype: int) -> str:
        block = self.model.encoding.block(SequenceBlock)
        frames = self._from_main_rival(prototype).reshape(block.length, -1)
        thirds = np.array([part.mean(axis=0) for part in np.array_split(frames, min(len(frames), len(_PARTS)))])
        phrases = []
        for channel in np.argsort(-np.abs(thirds).max(axis=0), kind="stable")[:_PHRASES].tolist():
            part = int(np.abs(thirds[:, channel]).argmax())
            apart = thirds[part, channel]
            if abs(apart) >= _NOTABLE:
                when = "throughout" if (thirds[:, channel] / apart > _EVEN).all() else _PARTS[part]
                phrases.append(f"{'higher' if apart > 0 else 'lower'} {block.frame.dimension_names[channel]} {when}")
        rival = next(iter(self.rivals(prototype)), None)
        if rival and not phrases:
            return (
                f"It differs from “{self.model.names[rival.prototype]}” in the shape of its curves, not in their level."
            )
        return self.compared(rival, phrases)


def alignment(model: Model, x: Points, prototype: int, by_dimension: Floats) -> ChannelCurves:
    metric = model.codebook.metric.take(np.array([prototype]))
    assert isinstance(metric, Warping)
    channels = Channels.ranked(model, by_dimension, _ALIGNED_CHANNELS, in_order=False)
    return channels.chart(
        [channels.sequence(x, 0, None, bold=True), channels.prototype(prototype)],
        f"Above: this sequence. Below: “{model.names[prototype]}”. Lines join matched frames.",
        metric.alignment(model.encoded_codebook.prototypes[prototype], x),
    )
