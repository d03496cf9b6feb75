"""What is drawn on the grid of a self-organising map: the U-matrix, the hits and the component planes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from lvqstudio.analysis.projection.som_quality import SomQuality, u_matrix
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.data.column import Kind
from lvqstudio.data.summary.axes import Scale
from lvqstudio.engine.arrays import Floats, Indices
from lvqstudio.engine.lattice import Lattice
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.phrases import amount, percent

U_MATRIX_HELP = "Faint valleys are groups of cases that are alike, and strong ridges separate them."
PLANES_HELP = "Columns with the same pattern go together."
_MOST_PLANES, _MOST_PAGES, _CELLS_PER_PAGE = 12, 20, 5000
_USUAL_DISTANCE = 0.95
_FAR_OUT = 2  # standard deviations; a few outliers do not make a column telling
_CLASSES_PER_UNIT, _FEW_CLASSES = 3, 9
_USUAL_HITS = 0.9  # the quantile that fills a cell, so that one crowded unit does not dwarf the rest


@dataclass(frozen=True, eq=False)
class ComponentPlane:
    """A value for each unit."""

    title: str
    values: Floats
    text: Callable[[float], str] = "{:.3g}".format
    most: float = np.inf  # larger values get the same shade
    scale: Scale | None = None  # of the shades

    @classmethod
    def of_u_matrix(cls, distances: Floats) -> "ComponentPlane":
        """The ring around an outlier must not make all other ridges fade."""
        return cls("", distances, most=float(np.quantile(distances, _USUAL_DISTANCE)))

    @classmethod
    def of_feature(cls, feature: Feature, values: Floats) -> "ComponentPlane":
        """Shaded as the column's axis would be, so that a long tail or a wild value does not fade the rest."""
        if feature.kind is not Kind.NUMERIC or feature.codes:
            return cls(feature.bare_name, values, feature.text)
        scale = Scale.of(values)
        # Among cases with 0, units differ by mere traces, which a logarithm would magnify.
        is_above_zero = scale.low > (0.5 if feature.is_whole else 0)
        return cls(feature.bare_name, values, feature.text, scale.high, scale if is_above_zero else None)

    @property
    def heading(self) -> str:
        return self.scale.title(self.title) if self.scale else self.title

    @property
    def shades(self) -> Floats:
        """From 0 to 1."""
        values = np.nan_to_num(self.values.clip(max=self.most))
        places = self.scale.places(values) if self.scale else values
        return np.asarray((places - places.min()) / (np.ptp(places) or 1))

    @property
    def ends(self) -> tuple[str, str]:
        low, high = self.values.min(), self.values.max()
        return self.text(low), f"{self.text(self.most)}+" if high > self.most else self.text(high)


@dataclass(frozen=True, eq=False)
class GridPicture:
    lattice: Lattice
    classes: tuple[str, ...]
    planes: tuple[ComponentPlane, ...] = ()  # a grid is drawn for each; with none, one in the tints of `labels`
    labels: Indices | None = None
    marked: Indices | None = None  # for each unit, the classes whose marks it shows, the commonest first
    sizes: Floats | None = None  # and their areas, as shares of the cell
    named: dict[int, str] = field(default_factory=dict)  # by unit
    caption: str = ""


def overview(quality: SomQuality, labels: Indices, classes: tuple[str, ...]) -> GridPicture:
    """The U-matrix and the hits in one."""
    sizes = 0.55 * _areas(quality.hits[:, None])
    caption = "Shade: distance to neighbours. Marks: rows."
    plane = ComponentPlane.of_u_matrix(quality.gaps)
    return GridPicture(quality.lattice, classes, (plane,), marked=labels[:, None], sizes=sizes, caption=caption)


def _areas(hits: Floats) -> Floats:
    totals = hits.sum(axis=1, keepdims=True)
    return np.asarray(hits / np.maximum(totals, np.quantile(totals[totals > 0], _USUAL_HITS)))


@dataclass(frozen=True, eq=False)
class SomGrids:
    """The pictures of a finished map."""

    summaries: PrototypeSummaries
    blank: GridPicture
    u_plane: ComponentPlane  # the U-matrix
    planes: tuple[ComponentPlane, ...]  # the most telling first
    plane_count: int  # of which `planes` may be only the first
    quality: str

    @classmethod
    def of(cls, run: Run, summaries: PrototypeSummaries) -> "SomGrids":
        model, known = summaries.model, summaries.known
        quality = run.som_quality
        assert model.codebook.lattice
        if known and not quality:
            weights = known.task.weights[known.sample]
            quality = SomQuality.of(model.encoded_codebook, known.x, weights, len(known.task.rows))
        blank = GridPicture(model.codebook.lattice, model.classes)
        u_plane = ComponentPlane.of_u_matrix(u_matrix(model.encoded_codebook))
        return cls(summaries, blank, u_plane, *_planes(summaries), quality.sentences if quality else "")

    def distances(self) -> GridPicture:
        caption = f"Each unit's distance to its neighbours. {U_MATRIX_HELP}"
        return replace(self.blank, planes=(self.u_plane,), named=self._class_names, caption=caption)

    def hits(self, only: int | None = None) -> GridPicture:
        """Of all classes, or `only` of one."""
        model, known = self.summaries.model, self.summaries.known
        tinted = replace(self.blank, labels=model.codebook.labels if model.has_classes else None)
        if not known:
            return replace(tinted, caption="A model file holds no rows, so there are no hits to show.")
        votes = known.votes if only is None else known.votes * (np.arange(len(model.classes)) == only)
        crowded = only is None and len(model.classes) > _FEW_CLASSES
        marked = np.argsort(-votes, axis=1, kind="stable")[:, : 1 if crowded else _CLASSES_PER_UNIT]
        cases = "cases of the commonest class there" if crowded else "cases"
        caption = f"A larger mark stands for more {cases}."
        if model.has_classes:
            caption += " The tint is the class that the unit gives."
        sizes, named = np.take_along_axis(_areas(votes), marked, 1), self._class_names if only is None else {}
        return replace(tinted, marked=marked, sizes=sizes, named=named, caption=caption)

    @cached_property
    def pages(self) -> list[range]:
        size = int(np.clip(_CELLS_PER_PAGE // len(self.blank.lattice), 2, _MOST_PLANES))
        return [range(at, min(at + size, len(self.planes))) for at in range(0, len(self.planes), size)]

    def columns(self, page: int = 0) -> GridPicture:
        shown, encoding = self.pages[page], self.summaries.model.encoding
        what = "value" if encoding.kind.is_vector else "mean over time"
        some = f"{shown.start + 1} to {shown.stop} of {self.plane_count:,}, by how much they vary over the map. "
        caption = f"Each unit's {what}. {PLANES_HELP}"
        if len(shown) < self.plane_count:
            caption = some + caption
        return replace(self.blank, planes=self.planes[shown.start : shown.stop], caption=caption)

    def details(self, unit: int, plane: ComponentPlane | None = None) -> str:
        model, known = self.summaries.model, self.summaries.known
        lines = [model.names[unit]]
        if plane:
            lines.append(f"{plane.title or 'Distance to its neighbours'}: {plane.text(plane.values[unit])}")
        if known:
            votes = known.votes[unit]
            top = np.argsort(-votes, kind="stable")[: min(np.count_nonzero(votes), 5) if model.has_classes else 0]
            parts = ", ".join(f"{amount(votes[label])} of class “{model.classes[label]}”" for label in top)
            lines.append(f"Cases nearest to it: {amount(votes.sum())}" + (f" ({parts})" if parts else ""))
        return "\n".join(lines)

    def units_of(self, rows: Indices) -> Indices:
        assert self.summaries.known
        winners = self.summaries.known.winners[rows]
        return np.flatnonzero(np.bincount(winners[winners >= 0]))

    @cached_property
    def _class_names(self) -> dict[int, str]:
        """Each class's name, at the one of its units around which it is thickest."""
        model, lattice = self.summaries.model, self.blank.lattice
        labels, weights = model.codebook.labels, np.nan_to_num(self.summaries.won, nan=1)
        alike = lattice.edges[labels[lattice.edges[:, 0]] == labels[lattice.edges[:, 1]]]
        around = weights + np.bincount(alike.ravel(), weights[alike[:, ::-1].ravel()], len(labels))
        order = np.argsort(-around, kind="stable")
        homes = order[np.sort(np.unique(labels[order], return_index=True)[1])]
        return {unit: model.classes[labels[unit]] for unit in homes.tolist() if model.has_classes}


def _planes(summaries: PrototypeSummaries) -> tuple[tuple[ComponentPlane, ...], int]:
    encoding, values, apart = summaries.model.encoding, summaries.model.codebook.prototypes, summaries.standardised
    if block := encoding.find(SequenceBlock):
        values, apart = (each.reshape(len(each), block.length, -1).mean(axis=1) for each in (values, apart))
        encoding = block.frame
    planes, varied = [], np.argsort(-apart.clip(-_FAR_OUT, _FAR_OUT).var(axis=0), kind="stable")
    for dimension in varied[: _MOST_PLANES * _MOST_PAGES].tolist():
        feature = encoding.feature_at(dimension)
        if feature.categories:
            planes.append(
                ComponentPlane(encoding.dimension_names[dimension], values[:, dimension], partial(percent, decimals=0))
            )
        else:
            planes.append(ComponentPlane.of_feature(feature, values[:, dimension]))
    return tuple(planes), values.shape[1]
