"""A model's rule for probabilities, which is measured only when it is first needed."""

import threading
from collections.abc import Callable, Generator
from typing import Any

from lvqstudio.errors import InputError
from lvqstudio.model.softmax import Softmax
from lvqstudio.parallel.progress import run_to_end

Measurement = Callable[[], Generator[object, None, Softmax]]


class Calibration:
    """The `softmax` is fitted to held-out rows, which takes further trainings.

    Until `fit` or `steps` has run them it is None, so that a model whose probabilities nobody wants costs no more
    than its own training.
    """

    def __init__(self, softmax: Softmax | None = None, measure: Measurement | None = None) -> None:
        self.softmax, self._measure = softmax, measure
        self._fitting = threading.Lock()

    def steps(self) -> Generator[object, None, Softmax]:
        """`fit`, in steps between which the caller may stop."""
        measure = self._measure  # read once, since another thread may clear it
        if measure is not None:
            self.softmax = yield from measure()
            self._measure = None
        if self.softmax is None:
            raise InputError("This model was copied before its probabilities were calibrated. Use save_model instead.")
        return self.softmax

    def fit(self) -> Softmax:
        """The softmax, measured now if that is still to do."""
        with self._fitting:
            return run_to_end(self.steps())

    def __reduce__(self) -> tuple[Any, ...]:
        return Calibration, (self.softmax,)  # the measurement holds training rows, which must stay here
