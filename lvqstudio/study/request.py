"""A run as it is asked for on the Train page, before any file that it names has been read."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from lvqstudio.analysis.runs.run import Experiment, Run
from lvqstudio.analysis.validation.plans import Plan, WholeModel
from lvqstudio.catalogue.settings import Settings
from lvqstudio.catalogue.variants import Variant
from lvqstudio.data.matching.matching import Matching
from lvqstudio.model.training.training import Recipe
from lvqstudio.parallel.progress import Progress
from lvqstudio.storage.model_file import load_codebook
from lvqstudio.study.data import Data
from lvqstudio.study.later_source import prepared_test_file


@dataclass(frozen=True)
class Request:
    """A method with its settings, how to test it, and what to start from."""

    variant: Variant
    settings: Settings
    seed: int
    test: Plan | Path
    start: Run | Path | None = None
    matching: Matching = field(default_factory=Matching)  # of a test file

    def experiment(self, data: Data, progress: Progress) -> Experiment:
        plan = self.test
        if isinstance(plan, Path):
            plan = WholeModel(prepared_test_file(data, plan, self.matching, progress))
        return Experiment(data.table, self._recipe(data), plan, progress)

    def _recipe(self, data: Data) -> Recipe:
        recipe, start = Recipe(self.variant, self.settings, self.seed), self.start
        if isinstance(start, Run):
            return replace(recipe, start=start.model, earlier=start.recipe if start.table is data.table else None)
        if isinstance(start, Path):
            copy = data.copy_of(start)
            return replace(recipe, start=copy.content if copy else load_codebook(start))
        return recipe
