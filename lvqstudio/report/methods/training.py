"""The sentences of the methods on how the model was chosen and trained."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lvqstudio.analysis.runs.run import Run
from lvqstudio.catalogue.domains import OneOf
from lvqstudio.catalogue.kinds import SEQUENCES, SUMMARIES
from lvqstudio.catalogue.settings import SETTINGS, Settings, as_text
from lvqstudio.catalogue.variants import MRSLVQ, VARIANTS, Variant
from lvqstudio.engine.distances import EUCLIDEAN, FixedDistance, LearnedDistance
from lvqstudio.engine.lattice import Lattice
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.model import Model
from lvqstudio.phrases import amount, joined, listed
from lvqstudio.report.literature import VARIANT_TEXTS, Citations
from lvqstudio.report.methods.data import MOST_NAMED, range_text

_STARTS = {
    "kmeans": "k-means centres of each class",
    "class_means": "the class means",
    "proportional_rows": "random rows, in proportion to the classes",
    "safe_rows": "rows that their nearest neighbours classify correctly",
    "first_rows": "the first rows",
}
_SWITCHES = {
    "keep_in_range": ("prototypes free to leave the range of the data", "prototypes kept within the range of the data"),
    "keep_typical": ("prototypes free to lie anywhere in their class", "a class's only prototype kept near its middle"),
    "shuffle": ("rows not shuffled", "rows shuffled in each epoch"),
}
_PROPER_NAMES = {"euclidean", "manhattan", "cosine", "gaussian", "lvq1", "lvq2.1", "lvq3"}  # they keep their capitals
# These have sentences of their own, and are left out of the list of settings.
_SAID_IN_WORDS = {"prototypes_per_class", "class_weights", "epochs", "scaling", "spectrum", "start", "top_columns"}
_SAID_IN_WORDS |= {"terms", "frames", "neighbours", "map_width", "map_height", "grid", "fine_tuning", "learn_scale"}
_SAID_IN_WORDS |= {"representation", "band", "resolution"}
_FOR_FINE_TUNING = {"fine_learning_rate", "window", "epsilon"}


def selection_sentences(model: Model) -> Iterator[str]:
    if model.chosen:
        yield VARIANT_TEXTS["auto"]
        if not model.is_of_earlier_release:
            yield from _search(model)
        yield model.remark
    if eliminates_columns(model) and model.encoding.kind.has_columns and not model.unused:
        yield "All predictors were kept."
    if model.unused:
        names = listed((each.name for each in model.encoding.inputs), MOST_NAMED)
        if not model.chosen:
            used = f"{len(model.encoding.inputs):,} of the {len(model.offered):,}"
            yield f"Like the model that it started from, training used {used} predictors."
        yield f"It kept {names}."


def model_sentences(run: Run, cite: Citations) -> Iterator[str]:
    model, algorithm = run.model, run.model.used_algorithm
    codebook, kind = model.codebook, model.encoding.kind
    method = cite(VARIANT_TEXTS[algorithm]) if algorithm in VARIANT_TEXTS else algorithm
    yield f"The {'classifier' if model.has_classes else 'model'} was {method}."
    if algorithm == MRSLVQ.name and isinstance(codebook.metric, LearnedDistance):
        yield from _likelihood(model, codebook.metric)
    if codebook.voting:
        yield (
            f"It keeps all {kind.count(len(codebook))} of its training, and answers by a vote of the nearest "
            f"{codebook.voting.count}; a tie goes to the class with the nearest voter."
        )
    elif codebook.lattice:
        yield from _map(model, codebook.lattice, _fine_tuning(model))
    else:
        each = range_text(np.bincount(codebook.labels, minlength=len(model.classes)))
        yield f"It has {len(codebook):,} prototypes ({each} per class)."
    if (block := model.encoding.find(SequenceBlock)) and codebook.kind.condenses:
        yield cite(
            "Each prototype is itself a sequence, after Somervuo and Kohonen [somervuo], here of "
            f"{block.length} time points, each of which learns from those that are aligned with it."
        )


def _fine_tuning(model: Model) -> str:
    return str(model.used_settings.get("fine_tuning", "none")) if model.has_classes else "none"


def training_sentences(run: Run) -> Iterator[str]:
    model, algorithm, settings = run.model, run.model.used_algorithm, run.model.used_settings
    is_untuned_map = model.kind.has_grid and _fine_tuning(model) == "none"
    unsaid = _SAID_IN_WORDS | _FOR_FINE_TUNING if is_untuned_map else _SAID_IN_WORDS
    if run.recipe and model.kind.condenses:
        yield _start_and_duration(run)
    given = [_setting(name, value) for name, value in settings.items() if name not in unsaid and _matters(name, value)]
    if given:
        yield f"The settings were: {'; '.join(given)}."
    if algorithm in VARIANTS:
        yield from _adjustments(model, VARIANTS[algorithm])
    if model.remark and not model.chosen:
        yield model.remark
    if model.stopped:
        yield "Training was stopped by hand before its end."


def _search(model: Model) -> Iterator[str]:
    kind = model.encoding.kind
    is_of_sequences = kind in (SEQUENCES, SUMMARIES)
    candidates = {
        "several representations of the sequences": is_of_sequences and model.settings.get("representation") is None,
        "Matrix RSLVQ with a shared distance and with a distance for each class": MRSLVQ.takes_as_it_is(kind),
        "other strengths of regularisation": kind.is_vector,
        "the GLVQ family" if kind.is_vector else "GLVQ": True,
        "larger codebooks": model.settings.get("prototypes_per_class") is None,
    }
    yield (
        f"Its search covers {joined(part for part, applies in candidates.items() if applies)}. Candidates are compared "
        "by their Brier score on inner folds, and a more complex one is taken only if it is clearly better."
    )
    if eliminates_columns(model):
        yield "Predictors are then eliminated backwards, for as long as the score stays about as good."


def eliminates_columns(model: Model) -> bool:
    is_free = model.encoding.kind.has_features and model.settings.get("top_columns") is None
    return bool(model.chosen) and is_free and not model.is_of_earlier_release


def _likelihood(model: Model, metric: LearnedDistance) -> Iterator[str]:
    yield (
        "Unlike the published method, it learned a prior for each class, took a class's likelihood from its nearest "
        "prototype alone, and penalised departures of the distance from the Euclidean one and of the prototypes from "
        "their start."
    )
    form = "a weight for each dimension, with no matrix" if metric.diagonal else "a full matrix"
    if len(metric.omegas) > 1:
        yield f"Each class had its own distance ({form}), as a penalised departure from a shared one."
    else:
        yield f"All classes shared one distance ({form})."
    if _learns_scales(model):
        yield "The shapes of the predictors' splines were learned with it, under a penalty, and stayed monotone."


def _learns_scales(model: Model) -> bool:
    settings = model.used_settings
    return bool(settings.get("learn_scale") and settings.get("epochs") != 0 and model.encoding.scales())


def _map(model: Model, lattice: Lattice, tuning: str) -> Iterator[str]:
    yield (
        f"Its prototypes are {lattice.width} × {lattice.height} units on a "
        f"{'hexagonal' if lattice.hexagonal else 'rectangular'} grid, trained one case at a time with a neighbourhood "
        f"that shrank from a radius of {lattice.start_radius(model.settings.get('radius')):g}."
    )
    if model.has_classes:
        yield "Each unit took the commonest class of the cases that it won, or else that of the nearest case."
    if tuning != "none":
        yield f"The units were then fine-tuned with {tuning.upper()}."


def _adjustments(model: Model, variant: Variant) -> Iterator[str]:
    """Where training departs from what the settings say, for this kind of case."""
    kind, asked = model.encoding.kind, variant.settings(model.used_settings)
    used = variant.effective(asked, kind)
    if kind.distance and isinstance(metric := model.codebook.metric, FixedDistance):
        name = metric.name.capitalize() if metric == EUCLIDEAN else metric.name
        yield f"{kind.name.capitalize()} were compared by the {name} distance."
    if used.slope != asked.slope:
        sentence = f"As always for {kind}, the slope was multiplied by {used.slope / asked.slope:g}"
        if used.regularization != asked.regularization:
            sentence += f", and the regularisation divided by {asked.regularization / used.regularization:g}"
        yield f"{sentence}."


def imbalance_sentences(model: Model) -> Iterator[str]:
    kind, weights, power = model.encoding.kind, model.used_settings.get("class_weights"), 0.0
    if weights is None and (variant := VARIANTS.get(model.used_algorithm)):
        power = variant.class_weight_power(variant.settings(model.used_settings), kind)
    if weights == "balanced":
        yield f"{kind.name.capitalize()} were weighted in training so that every class counted alike."
    elif isinstance(weights, Mapping):
        yield f"Classes were weighted in training: {joined(f'“{name}” by {by:g}' for name, by in weights.items())}."
    elif power:
        size = "the square root of the size" if power == 0.5 else f"the power {power:g} of the size"
        yield f"In training, each {kind.name.removesuffix('s')} was weighted by one over {size} of its class."
    elif model.is_boosted:
        where = "in the answers" if model.chosen else "in training"
        yield f"Rare classes that would otherwise be missed were given more weight {where}; no case was resampled."
    else:
        yield "Classes were neither weighted nor resampled to balance them."


def _start(model: Model) -> str:
    if model.kind.has_grid:
        start = "a small flat grid along the two leading principal directions"
    else:
        name = model.used_settings["start"]
        start = _STARTS.get(name) or _value("start", name)
    return start if model.encoding.kind.is_vector else f"{start} (of the sequences stretched to one length)"


def _start_and_duration(run: Run) -> str:
    assert run.recipe
    start = _start(run.model) if run.recipe.start is None else "an earlier codebook"
    if not (run.curves and len(epochs := run.curves.epochs)):
        return f"Training started from {start}."
    if not run.recipe.variant.is_online:
        return f"Training started from {start}, and used the L-BFGS optimiser."
    return f"Training started from {start}, and took {amount(epochs[-1])} epoch{'' if epochs[-1] == 1 else 's'}."


def _matters(name: str, value: Any) -> bool:
    """An option that is off, as it is by default, goes unsaid."""
    return name in SETTINGS and bool(value or getattr(Settings, name))


def _value(name: str, value: Any) -> str:
    if isinstance(domain := SETTINGS[name].domain, OneOf):
        label = domain.labels.get(value, str(value))
        return label if value in _PROPER_NAMES else label.lower()
    return as_text(SETTINGS[name], value)


def _setting(name: str, value: Any) -> str:
    label = SETTINGS[name].label.lower()
    if isinstance(value, bool):
        off, on = _SWITCHES.get(name, (f"{label} off", label))
        return on if value else off
    return f"{label} {_value(name, value)}"
