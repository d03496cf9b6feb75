"""The methods. Each sentence is said only of a run of which it is true."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from lvqstudio import __version__
from lvqstudio.analysis.runs.run import Run
from lvqstudio.analysis.scoring.evaluation import Evaluation
from lvqstudio.analysis.validation import plans
from lvqstudio.catalogue.domains import OneOf
from lvqstudio.catalogue.kinds import CaseKind
from lvqstudio.catalogue.settings import SETTINGS, Settings, as_text
from lvqstudio.catalogue.variants import MRSLVQ, VARIANTS, Variant
from lvqstudio.data.column import Role
from lvqstudio.engine.distances import EUCLIDEAN, FixedDistance, LearnedDistance
from lvqstudio.engine.lattice import Lattice
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.model import Model
from lvqstudio.model.task import Task
from lvqstudio.phrases import amount, joined, listed
from lvqstudio.report.literature import VARIANT_TEXTS, Citations
from lvqstudio.report.methods.data import (
    change_sentences,
    data_sentences,
    has_feature_selection,
    preparation_sentences,
    range_text,
)
from lvqstudio.report.methods.rule import rule_sentences

_STARTS = {
    "kmeans": "k-means centres of each class",
    "class_means": "the class means",
    "proportional_rows": "random rows, in proportion to the classes",
    "safe_rows": "rows that their nearest neighbours classify rightly",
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
_MOST_NAMED = 30
_FOR_FINE_TUNING = {"fine_learning_rate", "window", "epsilon"}


def methods_paragraphs(run: Run, cite: Citations) -> list[str]:
    """On the data, the training, the answers and the test."""
    task = None if run.table is None else Task.of(run.table, needs_class=False)
    data = list(change_sentences(run.model, run.table))
    data += [*data_sentences(run.model, task), *preparation_sentences(run.model, task, cite)]
    training, rule = list(_training(run, cite)), list(rule_sentences(run.model))
    test = ["No test of this model is reported."] if run.model.has_classes else []
    if run.evaluation:
        test = list(_test(run, run.evaluation, task, cite))
    program = f"The analysis used LVQ Studio {__version__}"
    if run.model.is_of_earlier_release:
        program = "The model was trained in LVQ Studio 0.2.0 or earlier"
    elif run.table is None:  # a file does not say which version trained it
        program = "The model was trained in LVQ Studio"
    test.append(f"{program}, with the random seed {run.model.seed}.")
    return [" ".join(sentences) for sentences in (data, training, rule, test) if sentences]


def is_repeated(evaluation: Evaluation) -> bool:
    return bool(np.bincount(evaluation.rows).max() > 1)


def _training(run: Run, cite: Citations) -> Iterator[str]:
    model, algorithm, settings = run.model, run.model.used_algorithm, run.model.used_settings
    codebook, kind, unsaid = model.codebook, model.encoding.kind, _SAID_IN_WORDS
    if model.chosen:
        yield VARIANT_TEXTS["auto"]
        if not model.is_of_earlier_release:
            yield from _search(model)
    if model.unused:
        how = "Automatic kept" if model.chosen else "Like the model that it started from, training used"
        names = listed((each.name for each in model.encoding.inputs), _MOST_NAMED)
        yield f"{how} {len(model.encoding.inputs):,} of the {len(model.offered):,} features: {names}."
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
        tuning = settings.get("fine_tuning", "none") if model.has_classes else "none"
        if tuning == "none":
            unsaid = _SAID_IN_WORDS | _FOR_FINE_TUNING
        yield from _map(model, codebook.lattice, tuning)
    else:
        each = range_text(np.bincount(codebook.labels, minlength=len(model.classes)))
        yield f"It has {len(codebook):,} prototypes ({each} per class)."
    if (block := model.encoding.find(SequenceBlock)) and codebook.kind.condenses:
        yield cite(
            "Each prototype is itself a sequence, after Somervuo and Kohonen [somervuo], here of "
            f"{block.length} frames, each of which learns from the frames that are aligned with it."
        )
    if run.recipe and codebook.kind.condenses:
        yield _start_and_duration(run)
    given = [_setting(name, value) for name, value in settings.items() if name not in unsaid and _matters(name, value)]
    if given:
        yield f"The settings were: {'; '.join(given)}."
    if algorithm in VARIANTS:
        yield from _adjustments(model, VARIANTS[algorithm])
    if (weights := settings.get("class_weights")) == "balanced":
        yield f"{kind.name.capitalize()} were weighted in training so that every class counted alike."
    elif isinstance(weights, Mapping):
        yield f"Classes were weighted in training: {joined(f'“{name}” by {by:g}' for name, by in weights.items())}."
    if model.remark:
        yield model.remark
    if model.stopped:
        yield "Training was stopped by hand before its end."


def _search(model: Model) -> Iterator[str]:
    kind = model.encoding.kind
    candidates = {
        "Matrix RSLVQ with a shared distance and with a distance for each class": MRSLVQ.takes(kind),
        "other strengths of regularisation": kind.is_vector,
        "the GLVQ family" if kind.is_vector else "GLVQ": True,
        "larger codebooks": model.settings.get("prototypes_per_class") is None,
    }
    yield (
        f"Its search covers {joined(part for part, applies in candidates.items() if applies)}. Candidates are compared "
        "by their Brier score on inner folds, and a more complex one is taken only if it is clearly better."
    )
    if _eliminates_columns(model):
        yield "Features are then eliminated backwards, for as long as the score stays about as good."


def _eliminates_columns(model: Model) -> bool:
    is_free = model.encoding.kind.has_columns and model.settings.get("top_columns") is None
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
        yield "The shapes of the features' splines were learned with it, under a penalty, and stayed monotone."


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
    if asked.class_weights is None and (power := variant.class_weight_power(asked, kind)):
        size = "the square root of the size" if power == 0.5 else f"the power {power:g} of the size"
        yield f"In training, each {kind.name.removesuffix('s')} was weighted by one over {size} of its class."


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
    unit = "epoch" if run.recipe.variant.is_online else "L-BFGS step"
    return f"Training started from {start}, and took {amount(epochs[-1])} {unit}{'' if epochs[-1] == 1 else 's'}."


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


def _test(run: Run, evaluation: Evaluation, task: Task | None, cite: Citations) -> Iterator[str]:
    plan, kind = run.plan, run.model.encoding.kind
    if isinstance(plan, plans.WholeModel):
        yield f"The model was tested on {evaluation.method} ({kind.count(len(evaluation.rows))})."
    elif isinstance(plan, plans.Split):
        yield (
            f"Performance was estimated on {kind.count(len(evaluation.rows))} held out at random (a split of "
            f"{plan.training_percent:g} to {100 - plan.training_percent:g}), stratified by class."
        )
    else:
        stratified = ", stratified by class" if isinstance(plan, plans.CrossValidation) else ""
        averaged = " and averaged over the repeats" if is_repeated(evaluation) else ""
        yield (
            f"Performance was estimated by {evaluation.method}{stratified}, with the held-out predictions "
            f"pooled over the folds{averaged}."
        )
    if evaluation.left_out:
        yield f"It held {kind.count(evaluation.left_out)} more, left out for having been in the training data."
    if evaluation.folds is not None:
        yield from _kept_together(evaluation, isinstance(plan, plans.FoldColumn), kind)
        if isinstance(plan, plans.CrossValidation | plans.LeaveOneOut):
            unit = kind.name.removesuffix("s") if evaluation.groups is None else "group"
            yield f"To keep class sizes equal across folds, up to one training {unit} per class was left out at random."
        candidates = {
            "The vocabulary with its weights" if kind.is_text else "The encoding of the features": True,
            "their selection": _selects_in_folds(run, task),
            "Automatic's choices": bool(run.model.chosen),
            "the prototypes": run.model.kind.condenses,
            "the distance": run.model.relevances() is not None,
            "the calibration of the probabilities": evaluation.probabilities is not None,
        }
        learned = [part for part, applies in candidates.items() if applies]
        scope = "without the held-out" if isinstance(plan, plans.Split) else "in each fold from its training"
        verb = "were" if len(learned) > 1 else "was"
        yield f"{joined(learned)} {verb} learned {scope} {kind}; the model described here was trained on all {kind}."
        if _eliminates_columns(run.model):
            who = "The tested model" if isinstance(plan, plans.Split) else "Each fold"
            yield f"{who} thus chose its own method and features, which need not be those described here."
        if run.stopped:
            yield f"The test was stopped early, with {len(np.unique(evaluation.folds)):,} of its folds done."
    yield from (caution.text for caution in evaluation.all_cautions if caution.is_optimistic)
    yield from _intervals(run, evaluation, cite)


def _selects_in_folds(run: Run, task: Task | None) -> bool:
    """A start from a file brings its own features."""
    is_given = run.recipe is not None and isinstance(run.recipe.start, Model) and run.recipe.earlier is None
    return _eliminates_columns(run.model) or (has_feature_selection(run.model, task) and not is_given)


def _kept_together(evaluation: Evaluation, folds_were_given: bool, kind: CaseKind) -> Iterator[str]:
    groups = () if folds_were_given else evaluation.table.with_role(Role.GROUP)
    for group in groups:
        name = f"stem of “{group.name}”" if group.suffix_parts else f"“{group.name}”"
        yield f"{kind.name.capitalize()} with the same {name} were never split between training and testing."
    if evaluation.copies:
        yield f"Identical {kind} were kept in one fold ({evaluation.copies:,} repeated an earlier one)."
    if evaluation.groups is not None:
        yield f"The tested {kind} came from {len(np.unique(evaluation.groups)):,} groups."


def _intervals(run: Run, evaluation: Evaluation, cite: Citations) -> Iterator[str]:
    if run.prevalence is not None:
        yield f"Predictive values at a prevalence of {100 * run.prevalence:.4g} % follow from Bayes's rule."
    kinds = ["Wilson's [wilson] for proportions", "Zou and Donner's [zou] for the balanced accuracy"]
    kinds.append("Tango's [tango], with a continuity correction, for the difference from guessing")
    if evaluation.probabilities is not None:
        kinds.append("Newcombe's score intervals [newcombe] with Hanley and McNeil's variance [hanley] for ROC areas")
    yield cite(f"The 95\N{NO-BREAK SPACE}% confidence intervals are {joined(kinds)}.")
    if evaluation.groups is not None:
        yield "They were widened by the design effect of the groups."
    if is_repeated(evaluation):
        yield "Repeats were not counted as further rows."
