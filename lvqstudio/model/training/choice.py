"""What Automatic came to, and why."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from lvqstudio.catalogue.settings import Settings
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.codebook import Codebook
from lvqstudio.engine.distances import LearnedDistance
from lvqstudio.model.softmax import Softmax
from lvqstudio.model.training.fit_config import FitConfig
from lvqstudio.model.training.rare_classes import affordable_boosts
from lvqstudio.model.training.trials import Trial
from lvqstudio.phrases import counted, listed


@dataclass(frozen=True)
class SizeScore:
    """The accuracy at one number of prototypes per class, or of columns, with its standard error."""

    size: int
    method: str
    accuracy: float
    error: float
    chosen: bool


@dataclass(frozen=True, eq=False)
class Choice:
    """The training that Automatic settled on, with what its held-out rows say about it."""

    config: FitConfig
    record: dict[str, Any]  # as `settings_record` gives it
    columns: Indices | None = None  # those that are kept, unless all are
    softmax: Softmax | None = None  # None if there were too few rows to hold any out
    sizes: tuple[SizeScore, ...] = ()
    boosts: Floats | None = None  # the factors on the probabilities by which rare classes are named more readily
    tried: int = 0
    found_something: bool = True
    encoding: str = ""  # the title of the alternative that it took, if it had several `encodings` to choose from
    encodings: int = 1

    @classmethod
    def of(
        cls, chosen: Trial, trials: list[Trial], columns: Indices | None, asked: Settings, class_weights: Floats | None
    ) -> "Choice":
        """The trials' rows are weighted by `class_weights`, which the answers follow and the probabilities do not."""
        config, record = chosen.config, settings_record(chosen, asked)
        if not chosen.codebooks:
            return cls(config, record)
        tested, softmax = chosen.inner_folds.tested, chosen.softmax
        found_something = chosen.found_something
        boosts = (
            affordable_boosts(softmax(chosen.class_distances), tested)
            if found_something and asked.class_weights is None
            else None
        )
        # The intercepts and boosts move into the codebook, so that the answer is still the prototype that wins.
        shifts = [each for each in (softmax.intercepts, None if boosts is None else np.log(boosts)) if each is not None]
        if shifts:
            config = replace(config, offsets=-np.sum(shifts, axis=0) / softmax.inverse_temperature)
        factors = [each for each in (class_weights, boosts) if each is not None]
        intercepts = -np.log(factors).sum(axis=0).round(4) if factors else None
        softmax = Softmax(softmax.inverse_temperature, intercepts)
        return cls(config, record, columns, softmax, _sizes(chosen, trials), boosts, len(trials), found_something)

    def remark(self, codebook: Codebook, classes: tuple[str, ...], offered: int) -> str:
        """For the codebook that was then trained. It was `offered` so many columns."""
        counts = np.bincount(codebook.labels)[np.unique(codebook.labels)]
        size = f"{'up to ' if np.ptp(counts) else ''}{counted(counts.max(), 'prototypes')} per class"
        if self.columns is not None:
            size += f" and {len(self.columns):,} of the {offered:,} {self.config.kind.part}s"
        if self.config.settings.same_unit:
            size += ", taking the columns to share a unit"
        method = f"{self.config.variant.title} ({_distance(codebook, self.config.kind.part)}) with {size}"
        if self.softmax is None:
            return f"There are too few rows to compare methods, so Automatic took {method}."
        if not self.found_something:
            text = (
                f"Automatic found nothing that tells the classes apart: on held-out {self.config.kind}, none of "
                f"{self.tried} candidates did clearly better than knowing how common each class is. It took {method}."
            )
        else:
            text = (
                f"Automatic chose {method}: of {self.tried} candidates tried on held-out {self.config.kind}, it "
                "was the simplest whose probabilities were about as accurate as the best."
            )
        if self.encoding:
            text += f" Of {self.encodings} ways to prepare the cases, it took {self.encoding}."
        if self.boosts is None:
            return text
        rare = listed(classes[code] for code in np.flatnonzero(self.boosts > 1))
        return (
            f"{text} Rows of {rare} were given more weight in the answers, since the model would otherwise miss nearly "
            "all of them; the probabilities are not weighted."
        )


def settings_record(trial: Trial, asked: Settings) -> dict[str, Any]:
    """Its method and settings, as a user could give them."""
    settings = trial.variant.values(trial.config.settings, trial.config.kind)
    settings["prototypes_per_class"] = asked.prototypes_per_class or trial.size
    return {"algorithm": trial.variant.name, "settings": settings}


def _distance(codebook: Codebook, part: str) -> str:
    metric = codebook.metric
    if not isinstance(metric, LearnedDistance):
        return "with time warping"
    if len(metric.omegas) > 1:
        return "a learned distance for each class"
    return f"a weight for each {part}" if metric.diagonal else "one learned distance"


def _sizes(chosen: Trial, trials: list[Trial]) -> tuple[SizeScore, ...]:
    """The best trial of each size. One that was dropped early is set against the chosen one on the rows that it saw."""
    weights, right = chosen.inner_folds.tested.weights, chosen.is_right
    scores = []
    for size in sorted({trial.size for trial in trials}):
        alike = [trial for trial in trials if trial.size == size]
        trial = chosen if size == chosen.size else max(alike, key=lambda trial: trial.lead_over(chosen))
        count = len(trial.is_right)
        gain = np.average(trial.is_right - right[:count], weights=weights[:count])
        accuracy = float(np.clip(np.average(right, weights=weights) + gain, 0, 1))
        tempered = (accuracy * count + 1) / (count + 2)  # or a perfect score would have no error at all
        error = float(np.sqrt(tempered * (1 - tempered) / count))
        scores.append(SizeScore(size, trial.variant.title, accuracy, error, trial is chosen))
    return tuple(scores)
