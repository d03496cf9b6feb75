"""Tell the user what was guessed about the cells, with one note for all columns that share a guess."""

from collections.abc import Callable

from lvqstudio.data.column import Kind
from lvqstudio.data.io.inference.draft import FileContext, Finding, Guess
from lvqstudio.data.io.job import ReadJob
from lvqstudio.data.options import DetectionLimit
from lvqstudio.data.table import Remedy
from lvqstudio.data.values.cell_text import MISSING_WORDS
from lvqstudio.phrases import listed, shown

DECIMALS = {".": "Decimal point", ",": "Decimal comma"}
LIMIT_RULES = {rule: f"Read as {rule}" for rule in DetectionLimit}
MISSING_CODES = ("-999", "-9999", "-99", "999", "9999")


def write_notes(context: FileContext) -> None:
    job, findings = context.job, context.findings
    _settle_decimal(context)
    _settle_missing(context)
    _settle_limits(context)
    if found := findings[Guess.STRAY]:
        cells = _each(found, lambda f: f"{shown(f.text)} on line {f.line} of “{f.column}” is not {f.reading}")
        count = sum(finding.cells for finding in found)
        result = "It was" if count == 1 else f"The {count:,} such cells were"
        job.note(f"{cells}. {result} read as missing.", _read_as(job, found, Kind.NOMINAL))
    if found := findings[Guess.UNIT]:
        what = "percentages" if {finding.reading for finding in found} == {"%"} else "numbers with a unit"
        text = f"{_columns_hold(found)} {what}, such as {shown(found[0].text)}. They were read as shown."
        job.note(text, _read_as(job, found, Kind.NOMINAL))
    for guess, what, reading in (
        (Guess.FLAG, "numbers with a laboratory's flag", "without the flag"),
        (Guess.NEGATED, "numbers in brackets or with a minus at the end", "as negative"),
    ):
        if found := findings[guess]:
            text = f"{_columns_hold(found)} {what}, such as {_first(found)}. They were read {reading}."
            job.note(text, _read_as(job, found, Kind.NOMINAL))
    if found := findings[Guess.DURATION]:
        text = f"{_columns_hold(found)} times or durations. {_first(found)}, was read as {found[0].reading}."
        job.note(text, _read_as(job, found, Kind.NOMINAL))
    if found := findings[Guess.SERIAL_DAY]:
        text = f"{_columns_hold(found)} a spreadsheet's day numbers, such as {_first(found)}. They were read as dates."
        job.note(text, _read_as(job, found, Kind.NUMERIC))
    if found := findings[Guess.TICKS]:
        text = f"{_columns_hold(found)} lists of ticks, such as {_first(found)}. They were read as labels."
        job.note(text, _read_as(job, found, Kind.NUMERIC))
    if found := findings[Guess.NUMBERS_AS_LABELS]:
        text = f"{_columns_hold(found)} numbers that were kept as typed, because of {_first(found)}."
        job.note(text, _read_as(job, found, Kind.NUMERIC))
    _settle_date_order(job, findings[Guess.AMBIGUOUS_DATE])


def _columns_hold(found: list[Finding]) -> str:
    names = list(dict.fromkeys(finding.column for finding in found))
    return f"Column {listed(names)} holds" if len(names) == 1 else f"Columns {listed(names)} hold"


def _first(found: list[Finding]) -> str:
    return f"{shown(found[0].text)}, first on line {found[0].line}"


def _each(found: list[Finding], clause: Callable[[Finding], str]) -> str:
    more = [f"and so on in {len(found) - 3:,} more columns"] if len(found) > 3 else []
    return "; ".join([*map(clause, found[:3]), *more])


def _read_as(job: ReadJob, found: list[Finding], kind: Kind) -> Remedy:
    label = "Read as labels" if kind is Kind.NOMINAL else "Read as numbers"
    return job.kind_choice(label, (finding.column for finding in found), kind)


def _settle_decimal(context: FileContext) -> None:
    sentences = ["Numbers were read with a decimal comma."] if context.decimal == "," else []
    if found := context.findings[Guess.AMBIGUOUS_NUMBER]:
        sentences.append(
            f"{_columns_hold(found)} numbers whose mark could set off thousands or decimals: "
            f"{_first(found)}, was read as {found[0].reading}."
        )
    if found := context.findings[Guess.OTHER_DECIMAL]:
        other = "comma" if context.decimal == "." else "point"
        sentences.append(f"{_columns_hold(found)} numbers read with a decimal {other}, such as {_first(found)}.")
    context.job.settle("Decimal mark", "decimal", context.decimal, DECIMALS, " ".join(sentences))


def _settle_limits(context: FileContext) -> None:
    rule, unstated = context.job.options.detection_limit, context.findings[Guess.UNSTATED_LIMIT]
    note = ""
    if found := context.findings[Guess.LIMIT] + unstated:
        note = f"{_columns_hold(found)} values such as {_first(found)}. They were read as {rule}."
    if unstated and rule is not DetectionLimit.MISSING:
        limits = _each(unstated, lambda f: f"{shown(f.text)} in “{f.column}” was taken to be {f.reading}")
        note += f" The limit for {limits}."
    context.job.settle("Detection limits", "detection_limit", rule, LIMIT_RULES, note)


def _settle_missing(context: FileContext) -> None:
    job, findings = context.job, context.findings
    words = context.missing_words | {finding.text for finding in findings[Guess.WORD_AS_MISSING]}
    words = (words | set(job.options.missing or ())) - {""}
    used = tuple(sorted(words | {"?"})) if job.options.missing is None else job.options.missing
    labels = {(*used, code): f"Also {code}" for code in MISSING_CODES if code not in used}
    labels |= {tuple(sorted(MISSING_WORDS)): "All usual words", (): "Empty cells only"}
    job.settle("Missing markers", "missing", used, labels | {used: ", ".join(["Empty", *used])})
    if words - {"?"}:
        choices = [job.choice("Keep them as values", missing=("?",))] if job.options.missing is None else []
        job.note(f"Cells that say {listed(sorted(words))} were read as missing.", *choices)
    if found := findings[Guess.WORD_AS_LABEL]:
        job.note(
            f"{_columns_hold(found)} {_first(found)}, which may be a value or a missing cell. It was kept as a value.",
            job.choice("Read as missing", missing=(*used, *sorted({finding.text for finding in found}))),
        )


def _settle_date_order(job: ReadJob, found: list[Finding]) -> None:
    if found or job.options.day_first is not None:
        note = ""
        if found:
            note = f"{_columns_hold(found)} dates that could be day-first or month-first, such as {_first(found)}. "
            note += f"They were read with the {'day' if job.options.day_first_in_doubt else 'month'} first."
        labels = {True: "Day first", False: "Month first"}
        job.settle("Dates", "day_first", job.options.day_first_in_doubt, labels, note)
