"""Pushes as they are shown and told: a few steps, in rounded points that still add up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.explanation.pushes import Pushes
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.model.model import Model
from lvqstudio.phrases import counted, joined, percent

UNIT_HELP = "Each bar is a part of how much nearer the case is to its unit than to the next."  # on a map
PUSHES_HELP = (
    "It starts from how common the class is. Each push is measured from a neutral case, one that would leave the "
    "probability there. It describes the model, and not a cause."
)
_MOST_STEPS, _MOST_TOLD = 14, 3
_SMALL_PUSH, _SMALL_SHARE = 0.02, 0.01  # below either, figures get a decimal


@dataclass(frozen=True)
class Step:
    name: str
    size: int  # in the waterfall's last digit: whole points, or tenths
    part: int | None = None  # the column, term or channel, if it is a single one


@dataclass(frozen=True, eq=False)
class Waterfall:
    """From the start to the case's probability of the class `label`. Figures are counted in their last digit."""

    label: int
    classes: tuple[str, ...]
    pushes: Pushes  # unrounded, and by part
    noun: str  # for a part
    cases: str  # what the start is a share of; empty if the classes start alike
    decimals: int
    start: int
    constant: int
    largest: tuple[Step, ...]  # the strongest first
    others: int  # all the smaller pushes together
    other_count: int
    gaps: Step | None  # the missing values together

    @classmethod
    def of(
        cls,
        model: Model,
        label: int,
        pushes: Pushes,
        noun: str,
        name: Callable[[int], str],
        gaps: Sequence[int] = (),
        are_parts: bool = True,
    ) -> "Waterfall":
        """The parts in `gaps` were filled in. They push as any typical value does, but are never given as a reason."""
        values, filled = pushes.values, np.array(gaps, np.intp)
        order = np.argsort(-np.abs(values), kind="stable")
        order = order[~np.isin(order, filled)]
        top, rest = np.split(order, [_MOST_STEPS if len(order) <= _MOST_STEPS else _MOST_STEPS - 1])
        is_fine = 0 < np.abs(values).max(initial=0) < _SMALL_PUSH or pushes.start < _SMALL_SHARE
        unit = 1000 if is_fine else 100
        start, end = round(unit * pushes.start), round(unit * pushes.end)
        exact = unit * np.array([pushes.constant, values[rest].sum(), values[filled].sum(), *values[top]])
        constant, others, of_gaps, *sizes = rounded_to_total(exact, end - start).tolist()
        steps = (Step(name(at), size, at if are_parts else None) for at, size in zip(top.tolist(), sizes, strict=True))
        unknown = Step(name(gaps[0]), of_gaps, gaps[0]) if len(gaps) == 1 else None
        return cls(
            label,
            model.classes,
            pushes,
            noun,
            "" if model.class_shares is None else f"training {model.encoding.kind}",
            int(is_fine),
            start,
            constant,
            tuple(sorted(steps, key=lambda step: -abs(step.size))),
            others,
            len(rest),
            Step(f"{len(gaps):,} unknown values", of_gaps) if len(gaps) > 1 else unknown,
        )

    @property
    def end(self) -> int:
        return self.start + sum(step.size for step in self.steps())

    @property
    def whole(self) -> int:
        """100 %."""
        return int(10 ** (2 + self.decimals))

    @property
    def start_name(self) -> str:
        return f"Share of the {self.cases}" if self.cases else "All classes alike"

    @property
    def end_name(self) -> str:
        return f"Probability of {self.classes[self.label]}"

    def steps(self, room: int = _MOST_STEPS + 3) -> list[Step]:
        """So many at most, if that leaves one for the strongest push. The smaller pushes share one."""
        before = [Step(f"Before any {self.noun}", self.constant)] if self.constant else []
        after = [self.gaps] if self.gaps else []
        room -= len(before) + len(after)
        if len(self.largest) <= room and not self.other_count:
            return [*before, *self._in_order(self.largest), *after]
        kept, folded = self.largest[: max(room - 1, 1)], self.largest[max(room - 1, 1) :]
        count, size = self.other_count + len(folded), self.others + sum(step.size for step in folded)
        others = [Step(counted(count, f"other {self.noun}s"), size)] if count else []
        return [*before, *self._in_order(kept), *others, *after]

    def _in_order(self, steps: Sequence[Step]) -> list[Step]:
        """The strongest first, but one that would pass 0 or 100 % waits for those that go the other way."""
        left, ordered, total = list(steps), [], self.start + self.constant
        while left:
            fitting = (step for step in left if step.size and 0 <= total + step.size <= self.whole)
            ordered.append(next(fitting, left[0]))
            left.remove(ordered[-1])
            total += ordered[-1].size
        return ordered

    def figure(self, size: int) -> str:
        return f"{size / 10**self.decimals:.{self.decimals}f}"

    def signed(self, size: int) -> str:
        return f"{'+' if size > 0 else '−' if size else ''}{self.figure(abs(size))}"

    def percent(self, size: int) -> str:
        return f"{'about ' if size in (0, self.whole) else ''}{self.figure(size)}\N{NO-BREAK SPACE}%"

    @property
    def opening(self) -> str:
        name, start = self.classes[self.label], self.percent(self.start)
        if self.cases:
            return f"“{name}” is {start} of the {self.cases}."
        return f"This older model does not record how common “{name}” is, so each class starts at {start}."

    def in_one_step(self, subject: str) -> str:
        return self._told([(subject, self.end - self.start, "")])

    @property
    def sentence(self) -> str:
        told = [step for step in self.largest[:_MOST_TOLD] if step.size]
        clauses = [(step.name, step.size, "") for step in told]
        if self.constant:
            clauses.insert(0, ("the model", self.constant, f" before any {self.noun}"))
        if rest := self.end - self.start - sum(size for _, size, _ in clauses):
            clauses.append(("the rest" if told else f"the sum of all {self.noun}s", rest, ""))
        return self._told(clauses) if clauses else f"{self.opening} No {self.noun} moves this case from there."

    def _told(self, clauses: list[tuple[str, int, str]]) -> str:
        """Each clause has a subject, a size and an ending."""
        phrases = [
            f"{subject} {'adds' if size >= 0 else 'takes away'} {self._amount(abs(size), at == 0)}{ending}"
            for at, (subject, size, ending) in enumerate(clauses)
        ]
        return f"{self.opening} From there, {joined(phrases)}, which makes {self.percent(self.end)}."

    def _amount(self, size: int, with_unit: bool) -> str:
        unit = " point" if size == 1 and not self.decimals else " points"
        return self.figure(size) + (unit if with_unit else "")


def probability_text(probability: float) -> str:
    """Rounding must not claim certainty."""
    if not 0.01 <= probability <= 0.99:
        return f"{'over 99' if probability > 0.5 else 'under 1'}\N{NO-BREAK SPACE}%"
    return percent(probability, 0)


def rounded_to_total(values: Floats, total: int) -> Indices:
    """Each to the nearest whole number, but for the few that must go the other way. None changes its sign."""
    rounded = np.round(values).astype(np.intp)
    lacking = total - int(rounded.sum())
    direction = np.sign(lacking)
    # What is next to nothing should still be shown as 0.
    errors = np.abs(rounded + direction - values) + (np.abs(values) < 0.25) + ((rounded + direction) * values < 0)
    errors[values == 0] = np.inf
    rounded[np.argsort(errors, kind="stable")[: abs(lacking)]] += direction
    return rounded
