"""What the reader of one case's answer should know of the model: what it was trained on, and how well it tested."""

from collections.abc import Iterable

from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.matching.schema import Schema
from lvqstudio.data.preparation.rows import KeepRows
from lvqstudio.model.model import Model
from lvqstudio.phrases import amount, joined, percent

UNTESTED = "This model was not tested, or its results were not kept. Nothing is known here of how often it is right."
LIMITS = (
    "The model supports a judgement and does not replace one. "
    "Its probabilities hold only for cases like those of training."
)
_MOST_CLASSES = 12


def purpose(model: Model) -> str:
    return f"Prediction of “{model.class_name}”" if model.has_classes else "A case's place on a map"


def training_sentences(model: Model) -> list[str]:
    kind, data, shares = model.encoding.kind, model.training_data, model.class_shares
    sentences = ["This model's file does not record what it was trained on."]
    if data:
        counts = f": {by_class(model.classes, map(amount, data.counts))}" if model.has_classes else ""
        sentences = [f"The model was trained on {kind.count(sum(data.counts))} of {data.name}{counts}."]
    elif shares is not None and model.has_classes:
        sentences = [f"The training {kind} were {by_class(model.classes, (percent(share, 0) for share in shares))}."]
    if variant := VARIANTS.get(model.used_algorithm):
        prototypes = f", with {len(model.codebook):,} prototypes" if model.kind.condenses else ""
        sentences.append(f"The method is {variant.title}{prototypes}.")
    return [*sentences, "Training was stopped early."] if model.stopped else sentences


def conditions_of(schema: Schema) -> str:
    """Those by which training kept its rows."""
    return joined(step.condition for step in schema.steps if isinstance(step, KeepRows))


def selection_sentences(model: Model) -> list[str]:
    """Which cases the model is for."""
    conditions = conditions_of(model.file_schema)
    text = f"Training kept only rows where {conditions}. Use the model only for such cases."
    return [text] if conditions else []


def untested_warnings(model: Model) -> list[str]:
    return [UNTESTED] if model.has_classes and not model.tests else []


def by_class(classes: Iterable[str], amounts: Iterable[str]) -> str:
    parts = [f"“{name}” ({text})" for name, text in zip(classes, amounts, strict=True) if text != "0"]
    if len(parts) > _MOST_CLASSES:
        parts[_MOST_CLASSES - 1 :] = [f"{len(parts) - _MOST_CLASSES + 1:,} more classes"]
    return joined(parts)
