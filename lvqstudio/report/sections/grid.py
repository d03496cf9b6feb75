"""The grid of a self-organising map."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from lvqstudio.analysis.projection.som_grids import GridPicture, SomGrids
from lvqstudio.analysis.prototypes.summaries import PrototypeSummaries
from lvqstudio.analysis.runs.run import Run
from lvqstudio.plots.maps.lattice_plot import LatticePlot
from lvqstudio.report.document import WIDTH, Element, Figure, Heading, Paragraph, single_figure
from lvqstudio.report.views import view_factory

_PLANES_ACROSS, _LABEL_HEIGHT = 3, 45


def grid_section(run: Run, summaries: PrototypeSummaries) -> Iterator[Element]:
    if not (lattice := run.model.codebook.lattice):
        return
    grids, shape = SomGrids.of(run, summaries), "hexagonal" if lattice.hexagonal else "rectangular"
    yield Heading("Grid", 3)
    said = f"The map has {lattice.width} × {lattice.height} units on a {shape} grid, and neighbours on it are alike."
    quality_is_in_summary = not run.model.has_classes and run.som_quality  # see Run.context
    if grids.quality and not quality_is_in_summary:
        said += f" {grids.quality}"
    yield Paragraph(said, leads=True)
    if summaries.known:
        yield single_figure(_figure("Hit map", grids.hits()))
    yield single_figure(_figure("Component planes", grids.columns()))


def distances_figure(run: Run, summaries: PrototypeSummaries) -> Figure:
    return _figure("U-matrix", SomGrids.of(run, summaries).distances(), 260)


def _figure(title: str, picture: GridPicture, tallest: float = 330) -> Figure:
    count = len(picture.planes) or 1
    across = min(count, _PLANES_ACROSS)
    wide, tall = np.ptp(picture.lattice.places, axis=0) + 1
    plane_height = min(WIDTH / across * tall / wide, tallest if count == 1 else 150)
    view = view_factory(LatticePlot, LatticePlot.show_grid, picture)
    return Figure(title, picture.caption, view, ceil(count / across) * (plane_height + _LABEL_HEIGHT))
