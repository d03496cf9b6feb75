"""The areas of a plane in which each of some places is the nearest, once each has an offset added to its squares."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import HalfspaceIntersection

from lvqstudio.engine.arrays import Floats, Indices


@dataclass(frozen=True, eq=False)
class PowerDiagram:
    """With equal offsets it is a Voronoi diagram. With others, a place may lie outside its cell, or have none."""

    vertices: Floats
    meeting: Indices  # for each vertex, the three places whose cells meet there; -1 for the rim

    @classmethod
    def of(cls, places: Floats, offsets: Floats, corners: Floats) -> "PowerDiagram":
        """Within the rectangle from the lower left to the upper right of `corners`."""
        middle, half = corners.mean(axis=0), np.ptp(corners, axis=0) / 2
        places, reach = (places - middle) / half.max(), half / half.max()
        # Without the term |x|², each squared distance is linear in x: a flat roof over the plane.
        # The cells are the faces of the room below all roofs.
        heights = (places**2).sum(axis=1) + offsets / half.max() ** 2
        roofs = np.column_stack([2 * places, np.ones(len(places)), heights.min() - heights])
        roofs, owners = np.unique(roofs, axis=0, return_index=True)
        floor = 2 + 4 * np.abs(places).max()
        walls = np.column_stack([np.vstack([np.eye(3)[:2], -np.eye(3)]), [*-reach, *-reach, -floor]])
        room = HalfspaceIntersection(np.vstack([roofs, walls]), np.array([0, 0, -floor / 2]), qhull_options="QJ")
        meeting = np.append(owners, [-1] * len(walls))[np.array(room.dual_facets)]
        return cls(room.intersections[:, :2] * half.max() + middle, np.sort(meeting, axis=1))

    def cells(self) -> dict[int, Floats]:
        """By place, the outline of its cell, if it has one."""
        vertices, which = np.nonzero(self.meeting >= 0)
        points = self.vertices[vertices]
        places, owners, counts = np.unique(self.meeting[vertices, which], return_inverse=True, return_counts=True)
        across, up = (each - (np.bincount(owners, each) / counts)[owners] for each in points.T)
        outlines = np.split(points[np.lexsort((np.arctan2(across, up), owners))], np.cumsum(counts)[:-1])
        return dict(zip(places.tolist(), outlines, strict=True))

    def borders(self, labels: Indices) -> Floats:
        """Pairs of points: the lines between the cells of places with different labels."""
        first, second = self.meeting[:, [0, 0, 1]], self.meeting[:, [1, 2, 2]]
        vertices, which = np.nonzero((first >= 0) & (labels[first] != labels[second]))
        # Two cells that touch share just two vertices.
        return np.asarray(self.vertices[vertices[np.lexsort((first[vertices, which], second[vertices, which]))]])
