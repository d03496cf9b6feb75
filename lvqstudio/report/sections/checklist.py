"""Where a report answers the items of TRIPOD+AI. The numbers are the guideline's, and the words ours."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lvqstudio.report.document import Element, Heading, Listing, Paragraph
from lvqstudio.report.literature import Citations
from lvqstudio.report.parts import Part


class Item(NamedTuple):
    number: str
    topic: str
    parts: tuple[Part, ...] = ()  # that answer it, if the report has them
    rest: str = ""  # what the authors must add even then


ITEMS = (
    Item("1–4", "Title, abstract, background and objectives"),
    Item("5a", "Data sources", (Part.SOURCE,), "Study design; how representative the data are"),
    Item("5b", "Dates", (Part.DATES,), "Which are the dates of accrual and follow-up"),
    Item("6a–c", "Setting, eligibility and treatments"),
    Item("7", "Data preparation", (Part.PREPARATION,), "What was done before the file was opened"),
    Item("8a", "Outcome", (Part.SOURCE,), "Definition, timing and time horizon"),
    Item("8b–c", "Assessors of the outcome, and blinding"),
    Item("9a", "Choice of predictors", (Part.PREDICTORS,), "Why these were candidates"),
    Item("9b–c", "How predictors were measured, and by whom"),
    Item("10", "Sample size", (Part.SAMPLE_SIZE,), "Why it is enough"),
    Item("11", "Missing data", (Part.MISSING,), "Why values are missing"),
    Item("12a", "Use of the data", (Part.INTERNAL, Part.EXTERNAL)),
    Item("12b", "Handling of predictors", (Part.PREDICTORS,)),
    Item(
        "12c",
        "Model building",
        (Part.SELECTION, Part.MODEL, Part.TRAINING, Part.INTERNAL),
        "Rationale; other models tried",
    ),
    Item("12d, 23b", "Differences between centres or other clusters"),
    Item("12e", "Performance measures", (Part.METRICS,), "Rationale"),
    Item("12f, 24", "Model updating", (Part.EXTERNAL,), "Any updating after the validation"),
    Item("12g", "Predictions in validation", (Part.EXTERNAL,)),
    Item("13", "Class imbalance", (Part.IMBALANCE,), "Rationale for any weighting"),
    Item("14", "Fairness"),
    Item("15", "Model output", (Part.OUTPUT,), "Rationale for any threshold"),
    Item("16, 20c", "Development against validation data", (Part.BETWEEN_FILES,), "Setting and eligibility"),
    Item("17", "Ethical approval"),
    Item("18a–e", "Funding, interests, protocol, registration and data sharing"),
    Item("18f", "Code", (Part.SOFTWARE,), "Where the project file can be had"),
    Item("19", "Patient and public involvement"),
    Item("20a, 21", "Flow, cases and events", (Part.FLOW,), "Exclusions before the file; follow-up"),
    Item("20b", "Characteristics", (Part.CHARACTERISTICS,), "Demographics outside the model"),
    Item("22", "Model specification", (Part.FULL_MODEL,), "Where the model file can be had"),
    Item("23a", "Performance", (Part.PERFORMANCE, Part.SUBGROUPS), "Any other key subgroups"),
    Item("25, 26", "Interpretation and limitations"),
    Item("27a–c", "Use in practice, and next steps"),
)


def checklist_section(report: Sequence[Element], cite: Citations) -> Iterator[Element]:
    titles = {each.text for each in report if isinstance(each, Heading)}
    titles |= {each.label for each in report if isinstance(each, Paragraph)}
    rows, left = [], []
    for item in ITEMS:
        if found := [part for part in item.parts if part in titles]:
            rows.append((item.number, item.topic, "; ".join(found), item.rest))
        else:
            left.append(f"{item.topic[0].lower()}{item.topic[1:]} ({item.number})")
    yield Heading("Reporting checklist")
    purpose = (
        "Medical journals ask that a prediction model be reported by TRIPOD+AI [collins], and most of its items serve "
        "other fields too. This list helps to fill in its checklist; it does not show that a study complies."
    )
    yield Paragraph(cite(purpose), leads=True)
    header = "Item", "Topic", "In this report", "The authors must add"
    yield Listing("Items to which this report contributes", header, tuple(rows))
    yield Paragraph(f"Only the authors can supply these, where they apply: {'; '.join(left)}.")
