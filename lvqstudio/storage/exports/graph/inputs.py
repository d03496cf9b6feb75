"""The cells that a graph takes, as the training file had them, and what a printer must make of their text."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from lvqstudio.data.column import Kind
from lvqstudio.data.matching.labels import accepted_labels, is_word
from lvqstudio.data.matching.one_case import case_sources
from lvqstudio.data.matching.schema import Schema, Source
from lvqstudio.data.options import DetectionLimit
from lvqstudio.data.preparation.columns import MarkMissing, RenameColumn
from lvqstudio.data.preparation.derive import Derive, Operation
from lvqstudio.data.preparation.rows import Comparison, KeepRows
from lvqstudio.data.preparation.split_ticks import SplitTicks
from lvqstudio.data.preparation.steps import ReadAsDates, RenameLabels
from lvqstudio.data.table import Step
from lvqstudio.data.values.cell_text import MISSING_AMONG_NUMBERS, MISSING_WORDS
from lvqstudio.data.values.dates import SERIAL_DAY_OF_1970
from lvqstudio.data.values.labels import loosely, positions
from lvqstudio.data.values.numbers import PLAIN_NUMBER, number_text
from lvqstudio.model.encoding.features import Feature
from lvqstudio.model.model import Model

MISSING_CODE, UNSEEN_CODE, FIRST_CODE = 0, 1, 2
# What a cell such as <0.5 or >90 is multiplied by. None makes it missing.
LIMIT_FACTORS: dict[DetectionLimit, dict[str, float | None]] = {
    DetectionLimit.LIMIT: {"<": 1, ">": 1},
    DetectionLimit.HALF: {"<": 0.5, ">": 1},
    DetectionLimit.MISSING: {"<": None, ">": None},
}
_BELOW = ("<lod", "<loq", "<lloq", "<dl", "<mdl", "<ql", "<rl", "bdl", "bql", "blq", "below limit")
_ABOVE = (">uloq", ">loq", ">max", "over", "overflow", "tntc", "no ct", "undetermined", "above limit")


class InputKind(StrEnum):
    NUMBER = "number"
    DATE = "date"  # as days since 1970
    CATEGORY = "category"
    TICKS = "ticks"  # a list such as “1,3”, which gives a 1 or a 0 for each option


@dataclass(frozen=True)
class Input:
    """A category fills its `slot` of CODES. The others fill theirs of NUMBERS and KNOWN, and ticks one per option.

    `words` are in lower case. Among numbers and dates, the graph's `missing_words` hold too.
    """

    name: str
    kind: InputKind
    slot: int = 0
    unit: str = ""  # unless the name has it
    choices: tuple[str, ...] = ()  # the labels to offer, a number's few values in training, or the options to tick
    meanings: Mapping[str, str] = field(default_factory=dict)  # what a choice was recoded to
    codes: Mapping[str, int] = field(default_factory=dict)  # of each label that is understood, and of missing words
    is_closed: bool = False  # any other label is a mistake, and not a new category
    words: Mapping[str, float | None] = field(default_factory=dict)  # that stand for a number, or None for missing
    serial_of_1970: int = 0  # of dates that the training file had as a spreadsheet's day numbers
    usual: tuple[float, float] | None = None  # rounded outwards, since each end is one case's value
    typical: str = ""

    @property
    def title(self) -> str:
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @property
    def in_training(self) -> str:
        """A number's few values, or its range. “Usual” would be read as a laboratory's reference range."""
        ends = self.usual and f"about {' to '.join(map(number_text, self.usual))}"
        values = ", ".join(self.choices) or ends
        return f"in training: {values}" if values else ""

    @property
    def slot_names(self) -> tuple[str, ...]:
        """Those of its numbers."""
        if self.kind is InputKind.TICKS:
            return SplitTicks(self.name, self.choices).writes
        return () if self.kind is InputKind.CATEGORY else (self.name,)

    @property
    def labels(self) -> list[str]:
        """One for each code from FIRST_CODE on."""
        firsts = {code: label for label, code in reversed(list(self.codes.items())) if code >= FIRST_CODE}
        return [firsts[code] for code in sorted(firsts)]

    def spellings(self) -> dict[str, int]:
        """`codes` with the usual other spellings, for a target that cannot match as loosely as we do."""
        labels = self.labels
        guesses = [text for label in labels for text in (label.lower(), label.upper(), label.title(), f"{label}.0")]
        guesses += [*map(loosely, filter(PLAIN_NUMBER.fullmatch, labels)), "0", "1"]
        guesses += ["True", "False", "TRUE", "FALSE", "true", "false"]
        found = zip(guesses, positions(guesses, labels).tolist(), strict=True)
        return {text: FIRST_CODE + at for text, at in found if at >= 0} | dict(self.codes)


def inputs_of(model: Model) -> tuple[Input, ...]:
    schema, encoding = model.file_schema, model.encoding
    steps, missing = _steps_by_source(schema), schema.options({}).missing
    features = {feature.name: at for at, feature in enumerate(encoding.features)}
    ranges, inputs, numbers, categories = model.usual_range().T.tolist(), [], 0, 0
    for source in case_sources(schema):
        at, own = features.get(source.prepared_name), steps[source.name]
        feature = None if at is None else encoding.features[at]
        for each in _inputs_for(source, feature, own, schema, missing):
            if each.kind is InputKind.CATEGORY:
                inputs.append(replace(each, slot=categories))
                categories += 1
                continue
            ends = source.lowest, source.highest
            if at is not None and encoding.raw_features[at]:
                ends = ranges[encoding.starts[at]]
            is_measured = each.kind is InputKind.NUMBER and each.name == source.name
            inputs.append(replace(each, slot=numbers, usual=_rounded_outwards(*ends) if is_measured else None))
            numbers += len(each.slot_names)
    return tuple(inputs)


def missing_words(schema: Schema) -> list[str]:
    """Those that mean a missing value in any column of numbers or dates, in lower case."""
    limits = (*_BELOW, *_ABOVE) if schema.detection_limit is DetectionLimit.MISSING else ()
    return sorted({*MISSING_AMONG_NUMBERS, *limits, *(word.lower() for word in schema.missing or ())})


def _mentioned_labels(steps: Sequence[Step]) -> list[str]:
    """Those that these steps treat in a way of their own."""
    recoded = [label for step in steps if isinstance(step, RenameLabels) for label in step.new_names]
    codes = [code for step in steps if isinstance(step, MarkMissing) for code in step.codes]
    unequal = [step for step in steps if isinstance(step, KeepRows) and step.comparison is Comparison.UNEQUAL]
    return [*recoded, *codes, *(label for step in unequal for label in step.values if label)]


def _steps_by_source(schema: Schema) -> dict[str, list[Step]]:
    steps, first_names = defaultdict[str, list[Step]](list), dict[str, str]()
    needed = set(map(id, schema.input_steps))
    for step in schema.steps:
        if isinstance(step, RenameColumn):
            first_names[step.new_name] = first_names.pop(step.name, step.name)
        elif id(step) in needed or isinstance(step, KeepRows):
            for name in step.reads:
                steps[first_names.get(name, name)].append(step)
    return steps


def _inputs_for(
    source: Source, feature: Feature | None, steps: list[Step], schema: Schema, missing: tuple[str, ...] | None
) -> Iterator[Input]:
    unit = source.new_unit or source.unit
    plain = Input(source.name, InputKind.NUMBER, unit="" if unit and _names_unit(source.name, unit) else unit)
    kind = feature.kind if feature else source.prepared_kind
    split = next((step for step in steps if isinstance(step, SplitTicks)), None)
    is_scored = kind is Kind.NUMERIC and 2 * sum(map(is_word, source.labels)) >= max(len(source.labels), 1)
    if split and not feature:
        if any(isinstance(step, RenameLabels | Derive) for step in steps):  # then each option is asked for by itself
            yield from (Input(name, InputKind.NUMBER, choices=("0", "1")) for name in split.writes)
        else:
            words = dict.fromkeys(word.lower() for word in (*MISSING_WORDS, *source.missing_codes))
            yield replace(plain, kind=InputKind.TICKS, choices=split.options, words=words)
    elif kind is Kind.DATE or any(isinstance(step, Derive) and step.operation is Operation.DAYS for step in steps):
        serial = SERIAL_DAY_OF_1970 if any(isinstance(step, ReadAsDates) for step in steps) else 0
        yield replace(
            plain, kind=InputKind.DATE, words=_words(source, [], schema), serial_of_1970=serial, typical=_median(source)
        )
    elif kind is Kind.NOMINAL or is_scored:
        yield replace(_category(plain, source, feature, steps, missing), is_closed=is_scored)
    else:
        choices = tuple(sorted(filter(PLAIN_NUMBER.fullmatch, source.labels), key=float))
        typical = _commonest(source) if choices else _median(source)
        yield replace(plain, choices=choices, words=_words(source, steps, schema), typical=typical)


def _names_unit(name: str, unit: str) -> bool:
    return name.endswith((f" {unit}", f"({unit})", f"[{unit}]"))


def _category(
    plain: Input, source: Source, feature: Feature | None, steps: list[Step], missing: tuple[str, ...] | None
) -> Input:
    levels = feature.levels if feature else ()
    labels = [*accepted_labels(source), *_mentioned_labels(steps), *levels]
    labels += filter(PLAIN_NUMBER.fullmatch, source.labels.values())
    # Spellings that end as the same label share a code, so that a third spelling fits both.
    keys = {label: (loosely(label), source.labels.get(label, label)) for label in labels}
    numbers = {key: FIRST_CODE + at for at, key in enumerate(dict.fromkeys(keys.values()))}
    codes = {label: numbers[key] for label, key in keys.items()}
    codes |= {word: MISSING_CODE for word in ("", *sorted(MISSING_WORDS), *(missing or ())) if word not in codes}
    # A label that was merged into another of the file's is understood, but not offered.
    offered = [label for label, last in source.labels.items() if last == label or source.labels.get(last) != last]
    if all(map(PLAIN_NUMBER.fullmatch, offered)):
        offered.sort(key=float)
    elif all(map(PLAIN_NUMBER.fullmatch, source.labels.values())):
        offered.sort(key=lambda label: float(source.labels[label]))
    return replace(
        plain,
        kind=InputKind.CATEGORY,
        choices=tuple(offered or levels),
        meanings={label: source.labels[label] for label in offered if source.labels[label] != label},
        codes=codes,
        typical=_commonest(source, offered),
    )


def _median(source: Source) -> str:
    return f"{source.quantiles[len(source.quantiles) // 2]:.15g}" if source.quantiles else ""


def _commonest(source: Source, among: Iterable[str] = ()) -> str:
    return max(among or source.labels, key=lambda label: source.shares.get(source.labels[label], 0), default="")


def _words(source: Source, steps: list[Step], schema: Schema) -> Mapping[str, float | None]:
    """A word such as <LOD is understood only where training had one."""
    words: dict[str, float | None] = dict.fromkeys(code.lower() for code in source.missing_codes if is_word(code))
    for spellings, limits in ((_BELOW, schema.conventions.lowest), (_ABOVE, schema.conventions.highest)):
        if source.name in limits:
            words |= dict.fromkeys(spellings, limits[source.name])
    for step in steps:
        if isinstance(step, RenameLabels):
            pairs = step.new_names.items()
            words |= {old.lower(): float(new) for old, new in pairs if is_word(old) and PLAIN_NUMBER.fullmatch(new)}
    return words


def _rounded_outwards(low: float | None, high: float | None) -> tuple[float, float] | None:
    if low is None or high is None or not 1e-300 < high - low < math.inf:
        return None
    step = 10.0 ** (math.floor(math.log10(high - low)) - 1)
    ends = math.floor(low / step + 1e-9) * step, math.ceil(high / step - 1e-9) * step
    return float(f"{ends[0]:.14g}"), float(f"{ends[1]:.14g}")
