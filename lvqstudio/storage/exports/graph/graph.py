"""A whole model as a graph, from a case's raw cells to all that is said about it."""

from functools import cached_property

from lvqstudio.analysis.explanation.prediction import CLOSE_CERTAINTY
from lvqstudio.model.decision import UNDECIDED_NAME
from lvqstudio.model.model import Model
from lvqstudio.storage.exports.graph.decision import decide
from lvqstudio.storage.exports.graph.encoding import check_encoding, encode
from lvqstudio.storage.exports.graph.inputs import LIMIT_FACTORS, inputs_of, missing_words
from lvqstudio.storage.exports.graph.nodes import Node, concat
from lvqstudio.storage.exports.graph.novelty import Unusual, unusual
from lvqstudio.storage.exports.graph.preparation import Columns
from lvqstudio.storage.exports.graph.pushes import Pushes, pushes


class Graph:
    """An export chooses the nodes that it wants, and its printer writes only what those need.

    Raises InputError for a model that cannot be written as operations.
    """

    def __init__(self, model: Model) -> None:
        check_encoding(model.encoding)
        self.model = model
        self.inputs = inputs_of(model)
        self.limit_factors = LIMIT_FACTORS[model.file_schema.detection_limit]
        self.missing_words = missing_words(model.file_schema)
        columns = Columns(model.file_schema, self.inputs, model.encoding.features)
        self.case = encode(model.encoding, columns)
        # Whether training would have left the case out. It is None if no condition is on the inputs.
        self.excluded = concat(columns.exclusions).max() if columns.exclusions else None
        self.decision = decide(model, self.case.x)

    @property
    def classes(self) -> tuple[str, ...]:
        """Those that have probabilities."""
        return self.model.classes if self.model.has_classes else ()

    @property
    def answers(self) -> tuple[str, ...]:
        """The text for each value of `decision.answer`."""
        return (*self.classes, UNDECIDED_NAME) if self.classes else self.model.public_names

    @cached_property
    def close(self) -> Node:
        """Whether the case is too close to call."""
        return self.decision.certainty < CLOSE_CERTAINTY

    @cached_property
    def unusual(self) -> Unusual:
        return unusual(self.model, self.case)

    @cached_property
    def pushes(self) -> Pushes:
        return pushes(self.model, self.case.x, self.decision)
