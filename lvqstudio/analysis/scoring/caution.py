"""What a reader must know beside a test's result."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Caution:
    text: str
    is_optimistic: bool = False  # the result may be too good, which a paper's methods must say too
    is_fact: bool = False  # it only tells what was done, as with imputed values


def optimistic(text: str) -> Caution:
    return Caution(text, is_optimistic=True)


def fact(text: str) -> Caution:
    return Caution(text, is_fact=True)
