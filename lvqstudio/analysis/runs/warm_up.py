"""A short training that compiles the usual kernels, or loads them from disk."""

from numba.core import event

from lvqstudio.analysis.validation.plans import Split
from lvqstudio.analysis.validation.validation import Validation
from lvqstudio.catalogue.variants import VARIANTS
from lvqstudio.data.io.reading import read_table
from lvqstudio.data.samples import SAMPLES
from lvqstudio.model.task import Task
from lvqstudio.model.training.training import Recipe

# Automatic may not try all of these on one table. The bundle's smoke test waits for the kernels of the last.
_METHODS = ("auto", "mrslvq", "gmlvq", "lvq1")


class _Compiling(event.Listener):  # type: ignore[misc]
    """True while any thread compiles a kernel."""

    depth = 0

    def on_start(self, _event: event.Event) -> None:
        self.depth += 1

    def on_end(self, _event: event.Event) -> None:
        self.depth -= 1

    def __bool__(self) -> bool:
        return self.depth > 0


compiling = _Compiling()
event.register("numba:compile", compiling)


def warm_up() -> None:
    task = Task.of(read_table(SAMPLES[0].path))
    for variant in map(VARIANTS.__getitem__, _METHODS):
        list(
            Validation(task, Recipe(variant, variant.settings({} if variant.is_automatic else {"epochs": 2})), Split())
        )
