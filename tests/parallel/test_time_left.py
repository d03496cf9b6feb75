import numpy as np
import pytest

from lvqstudio.parallel.time_left import UNKNOWN, TimeLeft


def followed(share_at, seconds):
    """The estimate and the true time left, ten times a second."""
    time_left = TimeLeft(0)
    for now in np.arange(0, seconds, 0.1).tolist():
        time_left.observe(share_at(now), now)
        yield time_left.seconds(now), seconds - now


def test_steady_work_is_foreseen_after_two_seconds():
    estimates, truths = zip(*followed(lambda now: now / 30, 30), strict=True)
    assert estimates[:20] == (None,) * 20
    assert estimates[21:] == pytest.approx(truths[21:])


@pytest.mark.parametrize(
    "share_at",
    [
        lambda now: (now // 10) / 10,
        lambda now: ((now // 20) + ((now + 0.5) // 20)) / 10,  # two cores, whose folds end nearly together
        lambda now: min(now, 0.3) + 0.7 * now / 100,  # a quick start
        lambda now: max(now - 30, 0) / 70,  # a slow one
    ],
)
def test_uneven_work_is_foreseen_within_half_or_not_at_all(share_at):
    pairs = [(estimate, truth) for estimate, truth in followed(share_at, 100) if estimate and truth > 3]
    assert len(pairs) > 300
    assert all(0.5 < estimate / truth < 2 for estimate, truth in pairs)


def test_no_estimate_outlives_a_stall_a_restart_or_an_unknown_share():
    for later in (0.5, 0.0, UNKNOWN):
        estimates = [each for each, _ in followed(lambda now, later=later: now / 20 if now <= 10 else later, 20)]
        assert estimates[99]
        assert not any(estimates[120:])


def test_the_words():
    time_left = TimeLeft(0)
    assert [time_left.words(now) for now in (1, 12.5, 75, 3725)] == [
        "",
        "12 s so far",
        "1 min 15 s so far",
        "1 h 2 min so far",
    ]
    for now in range(5):
        time_left.observe(now / 100, now)
    assert time_left.words(4) == "about 1 min 30 s left"
    assert time_left.words(4, "before the test") == "about 1 min 30 s left before the test"
