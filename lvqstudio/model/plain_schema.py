"""The schema of a model that knows its columns, but not the file that they came from."""

from collections.abc import Sequence

from lvqstudio.data.column import Kind
from lvqstudio.data.matching.schema import Schema, Source, Use
from lvqstudio.data.options import DetectionLimit
from lvqstudio.model.encoding.encoding import Encoding
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.encoding.sequences import SequenceBlock
from lvqstudio.model.encoding.summaries import SummaryBlock


def schema_of_features(
    encoding: Encoding, offered: Sequence[Feature], class_name: str, detection_limit: DetectionLimit
) -> Schema:
    block = encoding.find(SequenceBlock)
    gathering = block or encoding.find(SummaryBlock)
    inputs = {feature.name for feature in encoding.inputs} if not (gathering and gathering.layout.series) else set()
    columns, lowest = block.frame if block else encoding, encoding.lowest()
    highs = dict(zip(columns.dimension_names, columns.scaling.high.tolist(), strict=True)) if lowest else {}
    sources = [
        Source(
            feature.name,
            feature.kind,
            Use.INPUT if feature.name in inputs else Use.OTHER,
            feature.unit,
            labels={} if feature.has_other else {label: label for label in feature.levels},
            lowest=lowest.get(feature.name),
            highest=highs.get(feature.name) if feature.name in lowest else None,
        )
        for feature in offered
        if feature.name in inputs or feature.kind is Kind.NOMINAL
    ]
    if class_name:
        sources.append(Source(class_name, Kind.NOMINAL, Use.CLASS))
    names = [*(feature.name for feature in offered), class_name] if encoding.kind.has_columns else []
    return Schema(
        tuple(sources),
        tuple(source.name for source in sources if source.use is Use.INPUT),
        class_name,
        names=tuple(filter(None, names)),
        detection_limit=detection_limit,
    )
