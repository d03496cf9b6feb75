import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lvqstudio.data.summary.axes import Scale


def room_of_the_middle_half(scale, values):
    lower, upper = scale.places(np.quantile(values, [0.25, 0.75]))
    return (upper - lower) / np.ptp(scale.edges)


@pytest.mark.parametrize("mean", [0, 5, 1e6])
def test_an_ordinary_column_keeps_a_plain_axis(mean):
    values = np.random.default_rng(0).normal(mean, 1, 300)
    scale = Scale.of(values)
    assert scale.axis("a").ticks == ()
    assert np.array_equal(scale.places(values), values)


def test_a_skewed_column_gets_a_log_scale_with_ticks_in_its_own_units():
    values = np.random.default_rng(0).lognormal(5, 2, 300)
    scale = Scale.of(values)
    axis = scale.axis("load")
    assert axis.title == "load, log scale"
    assert not scale.wild
    assert room_of_the_middle_half(scale, values) > 0.15
    assert {"10", "100", "1000"} <= {text for _, text in axis.ticks}
    for place, text in axis.ticks:
        assert scale.values(place) == pytest.approx(float(text.replace(",", "")))


def test_zeros_have_a_place_on_a_log_scale():
    random = np.random.default_rng(0)
    values = random.lognormal(5, 2, 500) * (random.random(500) < 0.3)
    scale = Scale.of(values)
    assert not scale.is_straight
    assert not scale.sides(values).any()
    assert scale.ticks()[0] == (0, "0")
    assert scale.values(scale.places(values)) == pytest.approx(values)


@pytest.mark.parametrize("wild", [9999, -999])
@pytest.mark.parametrize("skew", [0.1, 0.8])
def test_a_wild_value_goes_to_the_edge_and_is_named_there(wild, skew):
    values = np.random.default_rng(0).lognormal(1, skew, 300)
    scale = Scale.of([*values, wild, np.nan])
    assert scale.wild == (wild,)
    assert scale.ends == Scale.of(values).ends
    assert scale.sides([wild, values.max(), np.nan]).tolist() == [np.sign(wild), 0, 0]
    assert (scale.places(wild), str(wild)) in scale.ticks()


def test_a_scale_takes_in_a_new_value_unless_it_is_wild():
    scale = Scale.of(np.arange(20)).including([25, 500, 600])
    assert (scale.low, scale.high, scale.wild) == (0, 25, (500, 600))
    assert scale.ticks()[-1][1] == "≥ 500"


@given(st.lists(st.floats(allow_infinity=False) | st.integers(-3, 3), max_size=60))
def test_any_values_have_finite_places_in_their_order(values):
    scale = Scale.of(values)
    known = np.sort([value for value in values if not np.isnan(value)])
    places, ticks = scale.places(known), [at for at, _ in scale.ticks()]
    assert np.isfinite(places).all()
    assert (np.diff(places) >= 0).all()
    assert np.isfinite(ticks).all()
    assert ticks == sorted(ticks)
