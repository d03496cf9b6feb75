"""The settings. The form, `--set`, the estimators and the reference page are all made from these."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from lvqstudio.catalogue.domains import Domain, Flag, NumberRange, OneOf, PerClass, PerMistake
from lvqstudio.errors import InputError

MOST_FRAMES = 2000


@dataclass(frozen=True)
class Setting:
    """The description of one field of `Settings`: how it is shown, and how a value for it is checked."""

    name: str
    label: str
    domain: Domain
    help: str
    unset: str = ""  # the word for None, where None is allowed
    advanced: bool = True

    def parse(self, value: Any) -> Any:
        if self.unset and (value is None or (isinstance(value, str) and value.lower() in ("", self.unset))):
            return None
        try:
            return self.domain.parse(value)
        except (ValueError, TypeError, OverflowError):
            allowed = self.domain.expected + (f", or {self.unset}" if self.unset else "")
            raise InputError(f"The setting {self.name} must be {allowed}, not “{value}”.") from None


def declare(default: Any, label: str, domain: Domain, help: str, **details: Any) -> Any:
    return field(default=default, metadata={"label": label, "domain": domain, "help": help, **details})


_COUNT = NumberRange(1, 10_000, whole=True)
_RATE = NumberRange(1e-6, 1)
_AMOUNT = NumberRange(0, 1_000_000)
_FINE_RULES = {"lvq3": "LVQ3", "lvq1": "LVQ1", "lvq2.1": "LVQ2.1"}

STARTS = {
    "kmeans": "Cluster centres",
    "class_means": "Class means",
    "random_rows": "Random rows",
    "proportional_rows": "Rows, by class size",
    "safe_rows": "Clear-cut rows",
    "farthest_first": "Farthest first",
    "first_rows": "First rows",
    "random_positions": "Random positions",
}
SCALINGS = {
    "spline": "Monotone spline",
    "standard": "Standard deviation",
    "range": "Range",
    "robust": "Quartiles",
    "none": "None",
}
SPECTRA = {
    "auto": "Automatic",
    "none": "As they are",
    "snv": "SNV",
    "derivative": "1st derivative",
    "second_derivative": "2nd derivative",
    "snv_derivative": "SNV, 1st derivative",
}
BASIC_FEATURES, FEATURES = SUMMARISED = ("basic_features", "features")
REPRESENTATIONS = {
    "values": "Values",
    "normalised": "Normalised values",
    "slopes": "Slopes",
    "values_and_slopes": "Values and slopes",
    BASIC_FEATURES: "Basic features",
    FEATURES: "Summary features",
}


@dataclass(frozen=True)
class Settings:
    """A value for every setting. A variant uses only some of them, and the others keep their defaults."""

    prototypes_per_class: int | Mapping[str, int] | None = declare(
        None,
        "Prototypes per class",
        PerClass(_COUNT, _COUNT),
        "How many typical cases stand for each class. More can follow finer shapes, but are harder to read. "
        "A class never gets more prototypes than it has rows.",
        unset="auto",
        advanced=False,
    )
    class_weights: str | Mapping[str, float] | None = declare(
        None,
        "Class weights",
        PerClass(OneOf({"equal": "Unweighted", "balanced": "Balanced"}), NumberRange(1e-6, 1e6)),
        "How much the rows of each class count in training. With balanced, a rare class counts as much as a "
        "common one. With auto, rows count alike unless a class would then hardly ever be found; on documents, "
        "the methods with a cost function go halfway to balanced.",
        unset="auto",
        advanced=False,
    )
    costs: Mapping[str, float] | None = declare(
        None,
        "Costs of mistakes",
        PerMistake(_AMOUNT),
        "What each kind of mistake costs; those not named cost 1. A row then gets the class of least "
        "expected cost, which is not always that of its nearest prototype.",
        unset="equal",
        advanced=False,
    )
    neighbours: int = declare(
        5, "Neighbours", NumberRange(1, 100, whole=True), "How many of the nearest training rows vote.", advanced=False
    )
    map_width: int | None = declare(
        None,
        "Map width",
        NumberRange(2, 50, whole=True),
        "Units across the map. With auto, there are about 5 √n units for n rows, up to 400.",
        unset="auto",
        advanced=False,
    )
    map_height: int | None = declare(
        None, "Map height", NumberRange(1, 50, whole=True), "Units down the map.", unset="auto", advanced=False
    )
    grid: str = declare(
        "hexagonal",
        "Grid",
        OneOf({"hexagonal": "Hexagonal", "rectangular": "Rectangular"}),
        "Whether a unit of the map has six neighbours or four.",
        advanced=False,
    )
    fine_tuning: str = declare(
        "none",
        "Fine-tune with",
        OneOf({"none": "Nothing"} | _FINE_RULES),
        "An LVQ rule that sharpens the borders between classes once the map is in order. The units then follow the "
        "rows a little less faithfully.",
        advanced=False,
    )
    terms: str = declare(
        "words",
        "Terms",
        OneOf({"words": "Words", "pairs": "Words and pairs", "characters": "Character n-grams"}),
        "What is counted in a document. Chinese, Japanese, Korean and Thai are always counted in runs of one and two "
        "characters. Runs of three and four letters suit misspelt text and long compound words.",
        advanced=False,
    )
    representation: str | None = declare(
        None,
        "Learn from",
        OneOf(REPRESENTATIONS),
        "What is compared of a sequence: its time course, by time warping, or summary features such as its level, "
        "spread and energy by frequency. The basic ones leave out peaks, curvature and autocorrelation at each scale. "
        "Normalising removes each sequence's own level and spread. With auto, Automatic "
        "tries them all, a method that learns a distance takes the features, and any other the values.",
        unset="auto",
        advanced=False,
    )
    band: float | None = declare(
        None,
        "Warping band",
        NumberRange(0, 1),
        "How far time warping may shift a time point, as a share of the sequence's length. With auto, Automatic tries "
        "several bands, and other methods have no limit.",
        unset="auto",
    )
    resolution: int | None = declare(
        None,
        "Most time points",
        NumberRange(2, MOST_FRAMES, whole=True),
        "Before time warping, a longer sequence is averaged down to this many time points. With auto, that is up to "
        "128 for Automatic and 2,000 for other methods. Summary features use every time point.",
        unset="auto",
    )
    frames: int | None = declare(
        None,
        "Prototype length",
        NumberRange(1, MOST_FRAMES, whole=True),
        "The number of time points in a prototype. With auto, that of the median sequence, up to 200.",
        unset="auto",
    )
    epochs: int | None = declare(
        None,
        "Epochs",
        NumberRange(0, 10_000_000, whole=True),
        "The most passes over the training rows. With auto, it follows the size of the table.",
        unset="auto",
    )
    learning_rate: float = declare(
        0.03, "Learning rate", _RATE, "The share of the way to a row that a prototype moves, at the start."
    )
    schedule: str = declare(
        "linear",
        "Rate schedule",
        OneOf({name: name.capitalize() for name in ("linear", "inverse", "exponential", "constant")}),
        "How the learning rate falls during training. Inverse and exponential end at a hundredth of it.",
    )
    neighbourhood: str = declare(
        "gaussian",
        "Neighbourhood",
        OneOf({"gaussian": "Gaussian", "bubble": "Bubble"}),
        "How the units around the winner follow it: less with each step on the grid, or all alike within twice the "
        "radius.",
    )
    radius: float | None = declare(
        None,
        "Radius",
        NumberRange(0.1, 100),
        "The reach of the neighbourhood at the start, in steps on the grid. It shrinks to half a step. With auto, "
        "it starts at half of the map's longer side.",
        unset="auto",
    )
    window: float = declare(
        0.3,
        "Window",
        NumberRange(0, 1),
        "How near the border between two prototypes a row must lie to move them. It applies to squared "
        "distances, as in LVQ_PAK, R and Weka: 0.3 here is θ = 0.27 on plain distances.",
    )
    epsilon: float = declare(
        0.1,
        "Epsilon",
        NumberRange(0, 1),
        "How strongly the two nearest prototypes are pulled when both are right, as a share of the rate.",
    )
    fine_rule: str = declare(
        "lvq3",
        "Second pass",
        OneOf(_FINE_RULES),
        "The rule that fine-tunes the codebook after OLVQ1 has brought it near.",
    )
    fine_learning_rate: float = declare(
        0.03, "Second pass rate", _RATE, "The learning rate at the start of the second pass."
    )
    slope: float = declare(
        6.0,
        "Slope",
        NumberRange(0, 1000),
        "How much training attends to rows near a border (the sigmoid's β). At 0, all rows count alike.",
    )
    regularization: float = declare(
        2.0,
        "Regularisation",
        _AMOUNT,
        "How firmly the learned distance is held near the plain one. Raise it when there are few rows.",
    )
    decorrelation: float = declare(
        0.0,
        "Decorrelation",
        NumberRange(0, 0.95),
        "How far the distance starts out discounting what columns share within a class, so that several "
        "columns that say the same thing do not drown the others.",
    )
    same_unit: bool = declare(
        False,
        "Columns share a unit",
        Flag(),
        "Start the learned distance from the columns' own spreads instead of from equal weights. It suits "
        "columns that measure one thing, such as the bands of a spectrum.",
    )
    rank: int | None = declare(
        None,
        "Rank",
        _COUNT,
        "How many directions the learned distance may use. With 2, the map shows all that the model sees. "
        "With auto, up to 128, and fewer in very wide tables.",
        unset="auto",
    )
    local: str = declare(
        "class",
        "One distance per",
        OneOf({"class": "Class", "prototype": "Prototype"}),
        "Whether the prototypes of a class share a learned distance, or each has its own.",
    )
    class_departure: float = declare(
        0.0,
        "Class departure",
        NumberRange(0, 1000),
        "How freely the distance of each class may depart from the shared one, so that borders can curve. Try 1. At "
        "0, with one prototype per class, the odds of one class against another only rise or only fall along a column.",
    )
    learn_scale: bool = declare(
        True,
        "Learn each scale",
        Flag(),
        "Let training reshape the monotone spline of each column, so that it is steep where the column tells the "
        "classes apart. It needs that scaling.",
    )
    softness: float = declare(
        0.5,
        "Softness",
        NumberRange(0.001, 100),
        "The width of the Gaussian around each prototype, relative to the spread of the rows around it.",
    )
    typicality: float = declare(
        0.2,
        "Typicality",
        NumberRange(0, 100),
        "How strongly each prototype is drawn to the middle of its own rows, so that it reads as a typical "
        "case. At 0, prototypes serve the border alone.",
    )
    keep_typical: bool = declare(
        False,
        "Keep typical",
        Flag(),
        "Keep a class's only prototype within the middle half of its rows in every column, and near their true share "
        "in every category.",
    )
    start: str = declare(
        "kmeans",
        "Start from",
        OneOf(STARTS),
        "Where the prototypes are before training: at k-means centres, at rows (clear-cut ones are those that their "
        "five nearest neighbours classify correctly), or at random. First rows then leave the training set.",
    )
    distance: str = declare(
        "euclidean",
        "Distance",
        OneOf({name: name.capitalize() for name in ("euclidean", "manhattan", "cosine")}),
        "How the difference between a row and a prototype is measured.",
    )
    scaling: str = declare(
        "spline",
        "Scaling",
        OneOf(SCALINGS),
        "How columns in different units are made comparable. It is learned from the training rows only. The monotone "
        "spline evens out skew and is not upset by wild values; it leaves spectra and images in their common unit, "
        "and gives the channels of sequences the standard deviation.",
    )
    spectrum: str = declare(
        "auto",
        "Spectra",
        OneOf(SPECTRA),
        "Correct each row's spectrum before all else. SNV removes its offset and scale; a derivative removes a "
        "drifting baseline. The model does the same to new rows, and its prototypes hold corrected values. "
        "The method Automatic tries each on a table of spectra, unless one is set here; other methods then take none.",
    )
    top_columns: int | None = declare(
        None,
        "Top columns",
        NumberRange(1, 100_000, whole=True),
        "Train once to rank the columns, then again on this many of the most important. A test ranks them "
        "afresh in each fold.",
        unset="all",
    )
    keep_in_range: bool = declare(
        True,
        "Keep within the data",
        Flag(),
        "Keep every value of a prototype between the least and the greatest in the training rows.",
    )
    shuffle: bool = declare(True, "Shuffle rows", Flag(), "Present the rows in a new random order in each epoch.")
    patience: int | None = declare(
        None,
        "Patience",
        NumberRange(1, 1_000_000, whole=True),
        "Hold out a fifth of the training rows, stop after this many epochs with no gain on them, and keep "
        "the best codebook.",
        unset="off",
    )
    min_learning_rate: float | None = declare(
        None, "Stop at rate", _RATE, "Stop once the learning rate has fallen below this.", unset="off"
    )
    balance: bool = declare(
        False,
        "Balance by spacing",
        Flag(),
        "Before training, move prototypes from compact classes to widely spread ones.",
    )
    relabel: bool = declare(
        False,
        "Relabel by vote",
        Flag(),
        "After training, give each prototype the commonest class among the rows that it wins.",
    )
    drop_unused: bool = declare(False, "Drop unused", Flag(), "After training, remove the prototypes that win no row.")

    @property
    def corrects_spectra(self) -> bool:
        return self.spectrum not in ("auto", "none")


SETTINGS = {entry.name: Setting(entry.name, **entry.metadata) for entry in fields(Settings)}


def as_text(setting: Setting, value: Any) -> str:
    """The value as `--set` takes it."""
    if value is None:
        return setting.unset
    if isinstance(value, Mapping):
        return ",".join(f"{key}:{number:.15g}" for key, number in value.items())
    return f"{value:.15g}" if isinstance(value, float) else str(value).lower()
