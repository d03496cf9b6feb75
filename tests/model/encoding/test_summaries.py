import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from lvqstudio import InputError, load_model, save_model
from lvqstudio.analysis.prototypes.kinds import summarise_prototypes
from lvqstudio.analysis.prototypes.training_rows import TrainingRows
from lvqstudio.data.matching.sampling import Sampling
from lvqstudio.model.encoding.summary_features import SummaryPlan
from lvqstudio.model.task import Task
from lvqstudio.model.training.pipeline import train
from tests.recordings import ROLES, vibration
from tests.tables import gestures, read_frame, recipe

TABLE, NEW = read_frame(vibration(), **ROLES), vibration(20, seed=1)
TRUTH = ["sound", "worn"] * 10


@pytest.fixture(scope="module")
def model():
    return train(TABLE, recipe("auto"))


def measured(x, span=64, sampling=Sampling()):  # noqa: B008
    plan = SummaryPlan(span, sampling)
    return dict(zip(plan.features, plan.measure(np.array([x], float))[0], strict=True))


def test_the_features_are_what_their_names_say():
    x = np.random.default_rng(0).gamma(2, size=101).cumsum() % 7
    found, means = measured(x), np.convolve(x, np.ones(4) / 4, "valid")
    changes = means[4:] - means[:-4]
    expected = {
        "spread": x.std(),
        "median": np.median(x),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x, fisher=False),
        "trend": 100 * np.polyfit(np.arange(101), x, 1)[0],
        "time of maximum": x.argmax(),
        "level 8/8": x[88:].mean(),
        "maximum 1/4": x[:25].max(),
        "roughness 1": np.abs(np.diff(x)).mean(),
        "fall 4": -changes.min(),
        "curvature 4": np.abs(changes[4:] - changes[:-4]).mean(),
        "autocorrelation 2": (x[2:] - x.mean()) @ (x[:-2] - x.mean()) / (101 * x.var()),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected)


def test_a_tone_has_its_frequency_its_peaks_and_its_band():
    sampling = Sampling(0.25, "ms")
    found = measured(3 * np.sin(2 * np.pi * 450 * np.arange(4000) / 4000), 2048, sampling)
    assert (found["dominant"], found["peaks 1"]) == pytest.approx((450, 450), abs=2)
    [band] = [key for key, value in found.items() if key.startswith("energy") and value > 1e-9]
    assert SummaryPlan(2048, sampling).features[band].name == "{} energy at 400 to 500 Hz"
    assert found[band] == pytest.approx(4.5)


@given(st.integers(1, 127), st.sampled_from([Sampling(), Sampling(0.02, "s"), Sampling(3, "h"), Sampling(0.5, "mm")]))
def test_the_bands_share_out_the_variance_at_any_length(length, sampling):
    x = np.random.default_rng(length).normal(size=length)
    found = measured(x, 64, sampling)
    assert not np.isinf(list(found.values())).any()
    # The slowest band stops at twice the span, and takes only a part of the line of a sequence about that long.
    assert sum(value for key, value in found.items() if key.startswith("energy")) == pytest.approx(
        x.var(), rel=1e-6 if length <= 60 else 0.1
    )


def test_automatic_takes_features_where_warping_is_blind_and_the_card_names_the_band(model):
    assert model.used_settings["representation"].endswith("features")
    assert model.remark.endswith("features.")
    assert model.predict(NEW).tolist() == TRUTH
    card = summarise_prototypes(model, TrainingRows.of(model, TABLE)).card(model.names.index("worn"))
    assert "higher x energy at 100 to 125 Hz" in card.sentence
    assert "real case nearest to it" in card.cases.caption


def test_a_louder_recording_is_unlike_training(model):
    cases = model.encoding.cases(read_frame(NEW.assign(**{"x (g)": NEW["x (g)"] * 10}), **ROLES))
    assert model.unlike_training(cases).flagged.all()
    assert model.unlike_training(model.encoding.cases(read_frame(NEW, **ROLES))).flagged.mean() <= 0.2


def test_another_sampling_rate_is_resampled_and_another_unit_refused(model):
    assert model.predict(vibration(20, 1500, 1500, seed=1)).tolist() == TRUTH
    with pytest.raises(InputError, match=r"steps of 1 s in one sequence, but of 0\.001 s"):
        model.predict(NEW.assign(**{"time (s)": NEW["time (s)"] * 1000}))


@pytest.mark.parametrize(
    ("name", "times", "duration"),
    [
        ("t_ms", np.arange(20) * 5, "20 ms"),
        ("when", pd.date_range("2020-01-01", periods=20, freq="h"), "4 h"),
        ("seconds", np.append(np.arange(19), 500), "4 s"),
        ("step", np.arange(20), "4 time points"),
        ("day", np.arange(20) ** 2, "4 time points"),
    ],
)
def test_time_has_a_unit_only_if_it_is_known_and_even(name, times, duration):
    frame = pd.DataFrame({name: np.tile(times, 2), "run": np.repeat(["a", "b"], 20), "x": np.arange(40) % 7 / 3})
    task = Task.of(read_frame(frame.assign(y=frame["run"]), class_name="y", sequence="run", time=name))
    assert Sampling.of(task.table.frames, task.rows).duration(4) == duration


def test_categories_steady_channels_and_missing_channels():
    frame = gestures()
    takes = pd.factorize(frame["take"])[0]
    frame = frame.assign(
        grip=np.where(frame["height"] > 0, "open", "shut"), age=20.5 + takes, speed=frame["speed"].where(takes > 0)
    )
    table = read_frame(frame, class_name="gesture", sequence="take", time="step", feature=("age",))
    model = train(table, recipe("gmlvq"))
    names = model.encoding.dimension_names
    assert [name for name in names if name.startswith("age")] == ["age level"]
    assert "grip time as “open”" in names
    assert np.isfinite(model.predict_proba(table)).all()


@pytest.mark.parametrize("change", [{"span": 0}, {"step": -1}, {"sources": [[0, "level"]] * 999}, {"channels": []}])
def test_a_damaged_file_is_refused(model, tmp_path, change):
    save_model(model, path := tmp_path / "m.json")
    document = json.loads(path.read_text("utf-8"))
    document["summaries"] |= change
    path.write_text(json.dumps(document))
    with pytest.raises(InputError, match="damaged"):
        load_model(path)


@pytest.mark.parametrize("seed", range(3))
def test_features_with_ties_give_a_model_that_can_be_read_again(seed, tmp_path):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {"run": np.arange(64) // 4, "x": rng.integers(0, 4, 64) * 0.1 + 0.05, "y": np.arange(64) // 32}
    )
    table = read_frame(frame, class_name="y", sequence="run", feature=("x",))
    save_model(model := train(table, recipe("gmlvq")), tmp_path / "m.json")
    np.testing.assert_array_equal(load_model(tmp_path / "m.json").predict_proba(table), model.predict_proba(table))
