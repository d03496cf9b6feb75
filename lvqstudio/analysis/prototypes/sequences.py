"""Prototypes of sequences as curves over their class's sequences, and the alignment behind an answer."""

import math
from dataclasses import replace

import numpy as np

from lvqstudio.analysis.prototypes.channels import FEWEST_IN_A_BAND, ChannelCurves, Channels, middle_half
from lvqstudio.analysis.prototypes.summaries import PrototypeCard, PrototypeSummaries
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.points import Points
from lvqstudio.engine.warping import Warping
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import percent

_MOST_OWN, _MOST_OTHERS, _MOST_PROTOTYPES = 25, 25, 120
_MOST_IN_A_BAND = 100
_CLEARLY_WIDER = 1.5
_ALIGNED_CHANNELS = 4
_PARTS = ("early on", "in the middle", "late on")
_PHRASES = 3
_NOTABLE = 0.15  # standard deviations
_EVEN = 0.6  # of the strongest third, which the others must reach for a difference to hold throughout


class SequenceSummaries(PrototypeSummaries):
    def card(self, prototype: int) -> PrototypeCard:
        label = int(self.model.codebook.labels[prototype])
        channels = Channels.ranked(self.model, self._from_main_rival(prototype) ** 2)
        card, curve = super().card(prototype), channels.prototype(prototype)
        caption, known = "The thick line is the prototype.", self.known
        if known is None:
            return replace(card, curves=channels.chart([curve], caption))
        own, rng = known.own_rows(prototype), np.random.default_rng(0)
        others, alike = (
            [channels.sequence(known.x, at, colour) for at in rng.permutation(np.flatnonzero(rows))[:most].tolist()]
            for rows, most, colour in ((~own, _MOST_OTHERS, None), (own, _MOST_IN_A_BAND, label))
        )
        cases = channels.chart(
            [*others, *alike[:_MOST_OWN], curve],
            "Thick: the prototype. Thin: its own kind of sequences. Grey: the others.",
        )
        if len(alike) >= FEWEST_IN_A_BAND:
            curve = replace(curve, band=middle_half([each.frames for each in alike], label).band)
            caption += " The shaded area is the middle half of its kind of sequences."
        return replace(card, curves=channels.chart([curve], caption), cases=cases)

    def overview(self, current: int | None) -> ChannelCurves:
        """All the prototypes together."""
        channels, count = Channels.ranked(self.model, self.standardised.var(axis=0)), len(self.model.codebook)
        curves = [channels.prototype(at, bold=False) for at in range(0, count, math.ceil(count / _MOST_PROTOTYPES))]
        if current is not None:
            curves.append(channels.prototype(current))
        return channels.chart(curves, "")

    def _from_main_rival(self, prototype: int) -> Floats:
        """With the rival warped onto it, since a mere shift in time is not what sets the two apart."""
        rival, codebook = self.rival(prototype), self.model.encoded_codebook
        if rival is None:
            return self.apart(prototype, None)
        metric = codebook.metric
        assert isinstance(metric, Warping)
        own, other = (codebook.prototypes[at].reshape(-1, metric.channels) for at in (prototype, rival))
        length = metric.lengths_of(codebook.prototypes)[rival]
        theirs, ours = metric.take(np.array([prototype])).alignment(own.ravel(), other[:length].reshape(1, -1))
        gaps = np.zeros(own.shape)
        np.add.at(gaps, ours, own[ours] - other[theirs])
        gaps /= np.bincount(ours, minlength=len(own)).clip(1)[:, None]
        # In standard deviations of the whole channel: where all sequences rest, any trifle would look large.
        spreads = np.hypot(self.spread.reshape(own.shape).mean(axis=0), self.typical.reshape(own.shape).std(axis=0))
        return np.asarray(np.nan_to_num(gaps / spreads).ravel())

    def describe(self, prototype: int) -> str:
        block, rival = self.model.encoding.block(SequenceBlock), next(iter(self.rivals(prototype)), None)
        names, apart = block.frame.dimension_names, self._from_main_rival(prototype).reshape(block.length, -1)
        found = [_of_level(name, line) for name, line in zip(names, apart.T, strict=True)]
        if rival:
            pair = self.model.encoded_codebook.prototypes[[prototype, rival.prototype]]
            spreads = pair.reshape(2, block.length, -1).std(axis=1).T
            found += [_of_spread(name, *each) for name, each in zip(names, spreads.tolist(), strict=True)]
        found.sort(key=lambda each: -each[0])
        phrases = [phrase for size, phrase in found[:_PHRASES] if size >= _NOTABLE]
        if rival and not phrases:
            return (
                f"It differs from “{self.model.names[rival.prototype]}” in the shape of its curves, not in their level."
            )
        return self.compared(rival, phrases)


def _of_level(name: str, apart: Floats) -> tuple[float, str]:
    """Where a channel is most apart, and by how many standard deviations: in a third, or else in a tenth."""
    thirds, tenths = (np.array([part.mean() for part in np.array_split(apart, min(len(apart), n))]) for n in (3, 10))
    third, tenth = int(np.abs(thirds).argmax()), int(np.abs(tenths).argmax())
    size, when = thirds[third], _PARTS[third]
    if abs(size) < _EVEN * abs(tenths[tenth]):
        size = _EVEN * tenths[tenth]
        when = f"at about {percent((tenth + 0.5) / len(tenths), 0)} of the length"
    elif (thirds * size > _EVEN * size**2).all():
        when = "throughout"
    return abs(size), f"{'higher' if size > 0 else 'lower'} {name} {when}"


def _of_spread(name: str, own: float, other: float) -> tuple[float, str]:
    is_clear = max(own, other) > _CLEARLY_WIDER * min(own, other)
    return abs(own - other) * is_clear, f"{'larger' if own > other else 'smaller'} spread in {name}"


def alignment(model: Model, x: Points, prototype: int, by_dimension: Floats) -> ChannelCurves:
    metric = model.codebook.metric.take(np.array([prototype]))
    assert isinstance(metric, Warping)
    channels = Channels.ranked(model, by_dimension, _ALIGNED_CHANNELS, in_order=False)
    return channels.chart(
        [channels.sequence(x, 0, None, bold=True), channels.prototype(prototype)],
        f"Above: this sequence. Below: “{model.names[prototype]}”. Lines join matched time points.",
        metric.alignment(model.encoded_codebook.prototypes[prototype], x),
    )
