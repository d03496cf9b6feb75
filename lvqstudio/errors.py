"""The faults that a user can mend."""

from collections.abc import Sequence

NOT_ENOUGH_MEMORY = "There is not enough memory for that. Close other programs, or use a smaller table."


class InputError(ValueError):
    """A fault in a file or a setting. The message names the place, the cause and a remedy."""


class MatchError(InputError):
    """A later file's columns, labels or units must be matched to those of training first."""

    def __init__(self, causes: str, options: Sequence[str] = (), remarks: str = "") -> None:
        super().__init__(causes, options, remarks)
        self.causes, self.options, self.remarks = causes, options, remarks

    def __str__(self) -> str:
        return "\n".join(self.lines(f"match={list(self.options)}"))

    def lines(self, remedy: str) -> list[str]:
        advice = ["To match the file to training, give", f"  {remedy}", self.remarks] if self.options else []
        return [self.causes, *filter(None, advice)]
