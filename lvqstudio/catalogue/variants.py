"""The variants, with the settings that each one uses."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import partial
from typing import Any

from lvqstudio.catalogue.kinds import CODEBOOK, HIERARCHY, MAP, NEIGHBOURS, CaseKind, ModelKind
from lvqstudio.catalogue.settings import FEATURES, SETTINGS, SUMMARISED, Settings
from lvqstudio.errors import InputError


class LearnedForm(Enum):
    """What a learned distance consists of."""

    WEIGHTS = auto()
    MATRIX = auto()
    LOCAL_MATRICES = auto()


@dataclass(frozen=True)
class Variant:
    """A way to train, with the settings that it uses and what it can do."""

    name: str
    title: str
    summary: str
    uses: frozenset[str]
    defaults: Mapping[str, Any] = field(default_factory=dict)
    model_kind: ModelKind = CODEBOOK
    is_automatic: bool = False  # it chooses among other variants
    is_online: bool = False  # it learns one row at a time, and not by minimising a cost
    needs_classes: bool = True
    needs_columns: bool = False  # it cannot learn from documents
    distance: LearnedForm | None = None  # if it learns one

    @property
    def has_matrix(self) -> bool:
        return self.distance in (LearnedForm.MATRIX, LearnedForm.LOCAL_MATRICES)

    @property
    def setting_names(self) -> list[str]:
        return [name for name in SETTINGS if name in self.uses]

    def uses_on(self, kind: CaseKind) -> frozenset[str]:
        return self.uses - kind.unused_settings

    def takes(self, kind: CaseKind) -> bool:
        return self.takes_as_it_is(kind.summarised or kind)

    def takes_as_it_is(self, kind: CaseKind) -> bool:
        return kind.has_features or (not self.needs_columns and (kind.is_vector or self.distance is None))

    def adapted(self, settings: Settings, kind: CaseKind) -> Settings:
        """With those that do not apply to this kind of case back at their defaults."""
        if not self.takes(kind):
            raise InputError(
                f"{self.title} cannot learn from {kind}. Choose Automatic, GLVQ or one of Kohonen's rules."
            )
        settings = replace(self.settings({}), **self.values(settings, kind))
        if self.takes_as_it_is(kind):
            return settings
        if settings.representation not in (None, *SUMMARISED):
            raise InputError(
                f"{self.title} learns from the summary features of {kind}, and cannot warp time. Set representation "
                "to features, or choose Automatic, GLVQ or one of Kohonen's rules."
            )
        return replace(settings, representation=settings.representation or FEATURES)

    def effective(self, settings: Settings, kind: CaseKind) -> Settings:
        """The settings as the engine gets them for this kind of case."""
        settings = replace(settings, distance=kind.distance or settings.distance)
        if self.has_matrix:  # it finds its own scale
            return settings
        if self.distance:
            settings = replace(settings, regularization=settings.regularization / kind.regularization_divisor)
        return replace(settings, slope=settings.slope * kind.slope_factor) if "slope" in self.uses else settings

    def class_weight_power(self, settings: Settings, kind: CaseKind) -> float:
        """Unless weights are given by class, a case is weighted by its class's size to minus this power."""
        if settings.class_weights is not None:
            return 1 if settings.class_weights == "balanced" else 0
        return kind.class_weight_power if self.model_kind.condenses and not self.is_online else 0

    def settings(self, values: Mapping[str, Any]) -> Settings:
        """Check `values` and fill in the defaults. Settings that this variant does not use are left out."""
        for name in values:
            if name not in SETTINGS:
                known = ", ".join(self.setting_names)
                raise InputError(f"There is no setting “{name}”. {self.title} has these: {known}.")
        parsed = {name: SETTINGS[name].parse(value) for name, value in values.items()}
        used = {name: value for name, value in parsed.items() if name in self.uses}
        return Settings(**{**self.defaults, **used})

    def changes(self, settings: Settings) -> dict[str, Any]:
        """Those of its settings that are not at their defaults."""
        defaults = self.settings({})
        return {name: value for name, value in self.values(settings).items() if value != getattr(defaults, name)}

    def values(self, settings: Settings, kind: CaseKind | None = None) -> dict[str, Any]:
        used = self.uses_on(kind) if kind else self.uses
        return {name: getattr(settings, name) for name in SETTINGS if name in used}


_ALL = frozenset({"costs", "scaling", "spectrum", "terms", "representation", "band", "resolution"})
_TRAINED = _ALL | {"class_weights", "epochs", "keep_in_range", "frames"}
_ANY = _TRAINED | {"prototypes_per_class"}
_MANUAL = _ANY | {"start", "patience", "balance", "relabel", "drop_unused"}
_OPTIMISED = _MANUAL | {"learning_rate", "distance", "shuffle", "min_learning_rate"}
_SCHEDULED = _OPTIMISED | {"schedule"}
_COST = _MANUAL | {"slope", "typicality", "keep_typical"}
_LEARNED = _COST | {"regularization", "same_unit", "top_columns"}
_GRID = frozenset({"map_width", "map_height", "grid", "neighbourhood", "radius"})
_FINE_TUNING = frozenset({"fine_tuning", "fine_learning_rate", "window", "epsilon"})

_online = partial(Variant, is_online=True)
_VARIANTS = (
    Variant(
        "auto",
        "Automatic",
        "Tries several methods, sizes and sets of columns on held-out rows, and keeps the simplest that does "
        "about as well as the best.",
        _ANY | {"top_columns"},
        is_automatic=True,
    ),
    Variant(
        "mrslvq",
        "Matrix RSLVQ",
        "Learns typical prototypes, a distance and each column's scale, so that the probabilities are as accurate as "
        "they can be.",
        _MANUAL | {"regularization", "class_departure", "learn_scale", "typicality", "keep_typical", "top_columns"},
        {"regularization": 1.0, "keep_typical": True},
        distance=LearnedForm.MATRIX,
        needs_columns=True,
    ),
    Variant(
        "gmlvq",
        "GMLVQ",
        "Learns the prototypes, and which columns and combinations of columns tell the classes apart.",
        _LEARNED | {"decorrelation", "rank"},
        {"slope": 8.0},
        distance=LearnedForm.MATRIX,
    ),
    Variant(
        "lgmlvq",
        "LGMLVQ",
        "Like GMLVQ, but each class learns a distance of its own, so that borders can curve.",
        _LEARNED | {"decorrelation", "rank", "local"},
        {"regularization": 1.5, "decorrelation": 0.5},
        distance=LearnedForm.LOCAL_MATRICES,
    ),
    Variant(
        "grlvq",
        "GRLVQ",
        "Learns the prototypes, and how much each column matters.",
        _LEARNED,
        {"slope": 10.0, "regularization": 0.5},
        distance=LearnedForm.WEIGHTS,
    ),
    Variant("glvq", "GLVQ", "Places the prototypes so that rows lie well on the right side of a border.", _COST),
    Variant(
        "rslvq",
        "RSLVQ",
        "Treats each prototype as a bell curve, and makes the true classes as likely as it can.",
        _MANUAL | {"softness", "typicality", "keep_typical"},
    ),
    Variant(
        "sng",
        "Supervised neural gas",
        "GLVQ in which all prototypes of a class learn at first, so that the start matters little.",
        _COST,
    ),
    _online(
        "lvq1",
        "LVQ1",
        "Each row pulls its nearest prototype if their classes agree, and pushes it away if not.",
        _SCHEDULED,
    ),
    _online(
        "olvq1",
        "OLVQ1",
        "LVQ1 in which each prototype tunes its own learning rate, so that it settles quickly.",
        _OPTIMISED,
        {"learning_rate": 0.1},
    ),
    _online(
        "lvq2",
        "LVQ2",
        "Corrects a border only when a row near it falls on the wrong side.",
        _SCHEDULED | {"window"},
    ),
    _online(
        "lvq2.1",
        "LVQ2.1",
        "Each row near a border pulls the right prototype and pushes the wrong one.",
        _SCHEDULED | {"window"},
    ),
    _online(
        "lvq3",
        "LVQ3",
        "LVQ2.1 with a gentle pull that keeps prototypes among their own rows.",
        _SCHEDULED | {"window", "epsilon"},
    ),
    _online(
        "olvq3",
        "OLVQ3",
        "LVQ3 in which each prototype tunes its own learning rate.",
        _OPTIMISED | {"window", "epsilon"},
    ),
    _online(
        "multipass",
        "Multipass",
        "A quick OLVQ1 pass to get near, then a slow pass to fine-tune the borders.",
        _SCHEDULED | {"window", "epsilon", "fine_rule", "fine_learning_rate"},
        {"learning_rate": 0.1},
    ),
    _online(
        "hierarchical",
        "Hierarchical LVQ",
        "Trains a small codebook, then gives each prototype that makes many mistakes a codebook of its own.",
        (_SCHEDULED | {"window", "epsilon", "fine_learning_rate"}) - {"patience", "relabel", "drop_unused"},
        {"learning_rate": 0.1},
        model_kind=HIERARCHY,
    ),
    _online(
        "som",
        "Self-organising map",
        "Spreads a grid of units over the rows, so that neighbours are alike. It needs no classes, but if there are "
        "any, each unit takes the class of its rows.",
        _TRAINED | _GRID | _FINE_TUNING | {"learning_rate", "schedule", "distance", "shuffle"},
        {"learning_rate": 0.3},
        model_kind=MAP,
        needs_classes=False,
    ),
    Variant(
        "knn",
        "k-nearest neighbours",
        "Keeps every training row, and lets the nearest few vote. It is the yardstick that LVQ condenses.",
        _ALL | {"neighbours", "distance"},
        model_kind=NEIGHBOURS,
    ),
)
VARIANTS = {variant.name: variant for variant in _VARIANTS}
AUTOMATIC = VARIANTS["auto"]
MRSLVQ = VARIANTS["mrslvq"]


def usual_variant(kind: CaseKind) -> Variant:
    """The one that Automatic tries first, and takes when it cannot compare any."""
    return VARIANTS[kind.candidates[0]]
