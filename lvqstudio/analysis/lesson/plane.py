"""The plane on which a lesson is drawn, and the shapes of the regions and of the window on it."""

from dataclasses import dataclass

import numpy as np

from lvqstudio.analysis.projection.power_diagram import PowerDiagram
from lvqstudio.engine.arrays import Floats
from lvqstudio.engine.subspace import leading_directions

_MARGIN = 0.1
_ASPECT = 1.8
# Angles around a circle. They are closest together at 0, since all that shows of a huge circle is a short arc.
_TURNS = np.pi * np.linspace(-1, 1, 601) ** 3


@dataclass(frozen=True, eq=False)
class DrawingPlane:
    """Two directions in the space of the inputs, and the rectangle of them that is shown."""

    axes: Floats  # inputs × 2, orthonormal, so that distances on the plane are parts of the true ones
    titles: tuple[str, str]
    corners: Floats  # lower left and upper right

    @classmethod
    def around(cls, x: Floats, axes: Floats, titles: tuple[str, str]) -> "DrawingPlane":
        points = x @ axes
        low, high = points.min(axis=0), points.max(axis=0)
        margin = _MARGIN * ((high - low).max() or 1)
        margins = margin + np.array([max(0, _ASPECT * (high - low)[1] - (high - low)[0]) / 2, 0])
        return cls(axes, titles, np.stack([low - margins, high + margins]))

    @classmethod
    def widest(cls, x: Floats) -> "DrawingPlane":
        axes = np.linalg.qr(leading_directions(x, x.mean(axis=0)).astype(np.float64))[0]
        return cls.around(x, axes, ("First direction", "Second direction"))

    @classmethod
    def of_inputs(cls, x: Floats, names: tuple[str, ...], across: int = 0, up: int = 1) -> "DrawingPlane":
        """A single input gives a line."""
        axes = (np.arange(len(names))[:, None] == [across, up]).astype(np.float64)
        return cls.around(x, axes, (names[across], names[up] if up < len(names) else ""))

    def cut(self, prototypes: Floats, through: Floats) -> "CrossSection":
        offsets = prototypes.astype(np.float64) - through
        off_plane = offsets - offsets @ self.axes @ self.axes.T
        return CrossSection(prototypes @ self.axes, (off_plane**2).sum(axis=1), self.corners)


@dataclass(frozen=True, eq=False)
class CrossSection:
    """The plane, laid through one point of the inputs' space. What it shows is true for that point."""

    places: Floats
    depths: Floats  # each prototype's squared distance from the plane
    corners: Floats

    def cells(self) -> dict[int, Floats]:
        """By prototype, the outline of the area in which it wins, if it has one."""
        return PowerDiagram.of(self.places, self.depths, self.corners).cells()

    def circles(self, first: int, second: int, least_ratio: float) -> list[Floats]:
        """Apollonius's circles around two prototypes, between which the ratio of the squared distances is greater."""
        found, rest = [], 1 - least_ratio
        for near, far in ((first, second), (second, first)):
            own, other = self.places[near], self.places[far]
            centre = (own - least_ratio * other) / rest
            square = least_ratio * ((own - other) ** 2).sum() / rest**2
            square += (least_ratio * self.depths[far] - self.depths[near]) / rest
            if square > 0:
                across, up = self.corners.mean(axis=0) - centre
                turns = _TURNS + np.arctan2(up, across)
                found.append(centre + np.sqrt(square) * np.column_stack([np.cos(turns), np.sin(turns)]))
        return found
