"""How long some work will still take. Nothing is promised until its progress has been steady."""

import math
from bisect import bisect_left

from lvqstudio.parallel.progress import Progress

UNKNOWN = math.nan  # as a share: the work goes on, but how much is left cannot be told

_QUIET_SECONDS = 2.0  # shorter work needs no words
_FEWEST_STEPS = 2
_STEADY = 1.6  # the ratio of two paces that still counts as one
_OVERDUE = 3  # times the longest step so far


class TimeLeft:
    """Follows one piece of work. Times are in seconds, on any clock that stands still while the work is paused."""

    def __init__(self, now: float) -> None:
        self._began = now
        self._start_over()

    def _start_over(self) -> None:
        self._times, self._shares = list[float](), list[float]()  # of each step forward
        self._longest_step = 0.0
        self._end: float | None = None

    def observe(self, share: float, now: float) -> None:
        """A share that is lower than the last begins a new part of the work."""
        if math.isnan(share) or (self._shares and share < self._shares[-1]):
            self._start_over()
        if math.isnan(share) or (self._shares and share == self._shares[-1]):
            return
        if self._times:
            now = max(now, self._times[-1])
            self._longest_step = max(self._longest_step, now - self._times[-1])
        self._times.append(now)
        self._shares.append(share)
        if len(self._times) > _FEWEST_STEPS and now - self._times[0] >= _QUIET_SECONDS:
            self._estimate(share, now)

    def seconds(self, now: float) -> float | None:
        """None until the pace is steady, and again once the work has stalled or run over."""
        if self._end is None or now >= self._end or now - self._times[-1] > 1 + _OVERDUE * self._longest_step:
            return None
        return self._end - now

    def words(self, now: float, until: str = "") -> str:
        """Such as “about 40 s left”, or else “12 s so far”. `until` says what comes after."""
        if (left := self.seconds(now)) is not None:
            return f"about {_duration(_rounded(left))} left {until}".strip()
        return f"{_duration(int(now - self._began))} so far" if now - self._began >= _QUIET_SECONDS else ""

    def _estimate(self, share: float, now: float) -> None:
        """Compare the last two thirds of the time. The first may hold a start that is unlike the rest."""
        third = (now - self._times[0]) / 3
        early, middle = self._share_at(now - 2 * third), self._share_at(now - third)
        left = 2 * third * (1 - share) / (share - early)
        # Work that is done in bursts is seldom steady, so an estimate stays as long as later ones bear it out.
        if _alike(middle - early, share - middle) or (self._end is not None and _alike(left, self._end - now)):
            self._end = now + left
        else:
            self._end = None

    def _share_at(self, time: float) -> float:
        after = bisect_left(self._times, time)
        along = (time - self._times[after - 1]) / (self._times[after] - self._times[after - 1])
        return self._shares[after - 1] + along * (self._shares[after] - self._shares[after - 1])


def untimed(progress: Progress) -> Progress:
    """For work whose parts take very unequal times. It can still be cancelled."""
    return lambda _share: progress(UNKNOWN)


def _alike(first: float, second: float) -> bool:
    return first < _STEADY * second and second < _STEADY * first


def _rounded(seconds: float) -> int:
    """No finer than an estimate deserves."""
    step = 1 if seconds < 10 else 5 if seconds < 60 else 30 if seconds < 180 else 60 if seconds < 1200 else 300
    return max(round(seconds / step), 1) * step


def _duration(seconds: int) -> str:
    hours, rest = divmod(seconds, 3600)
    parts = (hours, "h"), (rest // 60, "min"), (0 if hours else rest % 60, "s")
    return " ".join(f"{count} {unit}" for count, unit in parts if count)
