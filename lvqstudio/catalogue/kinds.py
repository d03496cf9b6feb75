"""The kinds of case and of model, with what each can do. Code asks for a capability, and not for the kind."""

from dataclasses import dataclass, field, replace

from lvqstudio.phrases import counted


@dataclass(frozen=True)
class CaseKind:
    """What one case is: a row, a document or a sequence."""

    name: str = field(compare=False)  # in the plural
    part: str  # what a prototype consists of, in a sentence
    unused_settings: frozenset[str]  # those that mean nothing for such cases
    candidates: tuple[str, ...]  # the variants that Automatic tries, its usual one first
    sizes: tuple[int, ...]  # and the numbers of prototypes per class
    cost_per_cell: int = 1  # how much more work a cell is than a number in a row
    has_columns: bool = False  # a prototype is a row of the table's own columns
    has_features: bool = False  # a prototype is a row of named values: those columns, or summary features
    is_vector: bool = True  # a case is a vector of fixed length, so a distance can be learned
    is_text: bool = False  # a case can be typed as text or kept as a file, and consists of the terms that it holds
    # How training is adapted to such cases.
    distance: str | None = None  # it replaces the setting of that name
    slope_factor: float = 1  # these two scale the settings that they are named after
    regularization_divisor: float = 1
    class_weight_power: float = 0  # cost functions weight a case by its class's size to minus this power
    most_cells: int | None = None  # Automatic tries no codebook of more numbers; None limits the prototypes instead

    fewest_parts: int = 1  # that Automatic keeps
    summarised: "CaseKind | None" = None  # what such cases are once each is a row of summary features

    def __str__(self) -> str:
        return self.name

    def count(self, number: int) -> str:
        return counted(number, self.name)

    def cut(self, window: int) -> "CaseKind":
        """The same kind under the name that its cases have, if recordings are cut into windows."""
        return replace(self, name="windows") if window else self


_FOR_COLUMNS = frozenset({"spectrum", "top_columns", "same_unit", "distance", "decorrelation"})
_FOR_WARPING = frozenset({"frames", "band", "resolution"})
_FOR_SEQUENCES = _FOR_WARPING | {"representation"}

ROWS = CaseKind(
    "rows",
    "column",
    unused_settings=_FOR_SEQUENCES | {"terms"},
    candidates=("gmlvq", "lgmlvq"),
    sizes=(1, 3, 8, 20, 50),
    has_columns=True,
    has_features=True,
)
DOCUMENTS = CaseKind(
    "documents",
    "term",
    unused_settings=_FOR_COLUMNS | _FOR_SEQUENCES | {"scaling"},
    candidates=("grlvq",),
    sizes=(1, 3),
    cost_per_cell=50,
    is_text=True,
    distance="cosine",
    # A document shares few terms with any prototype, so all its distances are nearly alike and μ is small.
    slope_factor=10,
    regularization_divisor=5,
    class_weight_power=0.5,  # the prototype of a rare class has few terms, and would hardly ever win
    most_cells=1_000_000,  # documents are sparse, but their prototypes are not
)
SUMMARIES = CaseKind(
    "sequences",
    "feature",
    unused_settings=_FOR_COLUMNS | _FOR_WARPING | {"terms"},
    candidates=ROWS.candidates,
    sizes=(1, 3, 5),
    has_features=True,
    fewest_parts=12,  # a further one costs no measuring, and a model that rests on one or two is brittle
)
SEQUENCES = CaseKind(
    "sequences",
    "channel",
    unused_settings=_FOR_COLUMNS | {"terms"},
    candidates=("glvq",),
    sizes=(1, 3, 5),
    cost_per_cell=10,
    is_vector=False,
    summarised=SUMMARIES,
)
CASE_KINDS = (ROWS, DOCUMENTS, SEQUENCES)


@dataclass(frozen=True)
class ModelKind:
    """How a model's prototypes are arranged, and what they stand for."""

    description: str
    counted_as: str = "prototypes"
    condenses: bool = True  # a prototype stands for many cases, and the nearest one decides
    has_grid: bool = False  # neighbours on a grid are alike, and some are meant to win nothing
    is_flat: bool = False  # prototypes can be added, pinned and deleted

    @property
    def has_regions(self) -> bool:
        """Whether there are few enough prototypes to draw the region of each class."""
        return self.condenses and not self.has_grid


CODEBOOK = ModelKind("a codebook", is_flat=True)
HIERARCHY = ModelKind("a hierarchical codebook")
MAP = ModelKind("a self-organising map", "units", has_grid=True)
NEIGHBOURS = ModelKind("a model of nearest neighbours", "rows kept", condenses=False)
