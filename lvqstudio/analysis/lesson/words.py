"""A step in one sentence, and in formulas with its numbers filled in."""

import math

import numpy as np

from lvqstudio.analysis.lesson.steps import Lesson, LessonStep
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.engine.arrays import Floats

_MOST_VALUES = 4
_LONGEST_NAME = 40
_INDICES = "₁₂"
_SPACE = " " * 6  # between formulas on one line


def least_ratio(window: float) -> float:
    return (1 - window) / (1 + window)


def theta(window: float) -> float:
    """The same window, as it is given for plain distances."""
    return 1 - math.sqrt(least_ratio(window))


def short_number(value: float) -> str:
    """Short, and with a true minus sign."""
    return _digits(round(float(value), 3) + 0.0, 4)


def _digits(value: float, count: int = 3) -> str:
    return (f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.{count}g}").replace("-", "−")


def _vector(values: Floats) -> str:
    shown = map(short_number, values) if len(values) <= _MOST_VALUES else [*map(short_number, values[:2]), "…"]
    return "(" + ",\N{NO-BREAK SPACE}".join(shown) + ")"


def sentence(lesson: Lesson, step: LessonStep) -> str:
    def name(label: int) -> str:
        text, half = " ".join(lesson.scene.classes[label].split()), _LONGEST_NAME // 2
        return f"“{text}”" if len(text) <= _LONGEST_NAME else f"“{text[:half]}…{text[-half:]}”"

    labels = step.before.codebook.labels
    first, second = name(labels[step.winner]), name(labels[step.runner_up])
    right, other_right = step.is_right(step.winner), step.is_right(step.runner_up)
    winner = "its winner is right" if right else f"its winner, {first}, is wrong"
    if not lesson.has_window:
        why = winner
    elif right == other_right:
        why = f"its winner and runner-up are both {'right' if right else 'wrong'}"
    else:
        why = f"{winner}, the runner-up, {second}, is wrong" if right else f"{winner}, the runner-up is right"
        why += ", and it lies in the window" if step.in_window else ", but it lies outside the window"
    return f"Row {lesson.scene.numbers[step.row]:,} is of class {name(step.label)}; {why}, so {_outcome(lesson, step)}."


def _outcome(lesson: Lesson, step: LessonStep) -> str:
    roles = zip(("the winner", "the runner-up"), step.pair, strict=True)
    if moves := [f"{role} {_move(step, each)}" for role, each in roles if step.shares[each]]:
        return " and ".join(moves)
    variant = VARIANTS[lesson.rule]
    if all(step.is_right(each) for each in step.pair):
        return "nothing moves" + (", since epsilon is 0" if "epsilon" in variant.uses else f" under {variant.title}")
    if step.in_window and step.is_right(step.winner):
        return f"nothing moves only because {variant.title} corrects nothing but mistakes"
    return "nothing moves"


def _move(step: LessonStep, prototype: int) -> str:
    share, (old, new) = step.shares[prototype], step.path(prototype)
    amount = f"{_digits(100 * abs(share))}\N{NO-BREAK SPACE}%"
    move = f"pulled {amount} closer" if share > 0 else f"pushed {amount} farther away"
    if step.is_held(prototype):
        return f"is {move} (as far as its bounds allow)"
    if (old == new).all():
        return f"would be {move}, but {'lies on the row' if (old == step.x).all() else 'that is too little to count'}"
    return f"is {move}"


def formulas(lesson: Lesson, step: LessonStep) -> list[str]:
    pair = list(zip(_INDICES, step.pair, strict=True))
    distances = [f"D{index} = ‖x − w{index}‖² = {_digits(step.distances[each], 4)}" for index, each in pair]
    lines = [_SPACE.join([f"x = {_vector(step.x)}", *distances])]
    if lesson.has_window:
        lines.append(_window(step, lesson.settings.window))
    moving = [(index, each) for index, each in pair if step.shares[each]]
    lines += [_update(step, index, each) for index, each in moving]
    if moving and len(step.before.own_rates):
        lines.append(_SPACE.join(_own_rate(step, index, each, lesson.settings.learning_rate) for index, each in moving))
    return lines


def for_wrapping(line: str) -> str:
    """A line of several formulas then breaks only between them."""
    if "\n" in line or _SPACE not in line:
        return line
    return _SPACE.join(each.replace(" ", "\N{NO-BREAK SPACE}") for each in line.split(_SPACE))


def _window(step: LessonStep, window: float) -> str:
    near, far = step.distances[list(step.pair)]
    if not far:
        return "D₁ = D₂ = 0, which counts as outside the window"
    sign, size = ">" if step.in_window else "≤", _digits(window, 6)
    return (
        f"D₁/D₂ = {_digits(near / far)} {sign} (1 − {size})/(1 + {size}) = {_digits(least_ratio(window))};  "
        f"on plain distances, d₁/d₂ = {_digits(math.sqrt(near / far))} {sign} 1 − θ = {_digits(1 - theta(window))}"
    )


def _update(step: LessonStep, index: str, prototype: int) -> str:
    share, (old, new) = step.shares[prototype], map(_vector, step.path(prototype))
    w, sign = f"w{index}", "+" if share > 0 else "−"
    rate = f"α{index}" if len(step.before.own_rates) else "α"
    if all(step.shares[each] > 0 for each in step.pair):
        rate = f"ε{rate}"
    difference, gap = f"({_vector(step.x)} − {old})", " "
    if 2 < len(step.x) <= _MOST_VALUES:  # one line with all of it could be shown only in tiny letters
        difference = _vector(step.x - step.path(prototype)[0])
        gap = f"\n{_SPACE}" if np.count_nonzero(step.shares) == 1 else " "  # if there is room for another line
    result = f",{gap}within its bounds:" if step.is_held(prototype) else f"{gap}="
    return f"{w} ← {w} {sign} {rate}(x − {w}) = {old} {sign} {_digits(abs(share))} × {difference}{result} {new}"


def _own_rate(step: LessonStep, index: str, prototype: int, cap: float) -> str:
    old, new = step.before.own_rates[prototype], step.after.own_rates[prototype]
    rate, sign = f"α{index}", "+" if step.shares[prototype] > 0 else "−"
    result = f"{', capped at' if new == cap else ' ='} {_digits(new)}"
    return f"{rate} ← {rate}/(1 {sign} {rate}) = {_digits(old)}/(1 {sign} {_digits(old)}){result}"
