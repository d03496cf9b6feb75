"""One column of training on the matching screen."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QStringListModel
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QLineEdit

from lvqstudio.data.column import Kind
from lvqstudio.data.matching.matching import Matching, typed_factor, written_factor
from lvqstudio.data.matching.problems import ColumnMatch
from lvqstudio.data.matching.schema import Source, Use
from lvqstudio.data.matching.side_by_side import SideBySide
from lvqstudio.errors import InputError
from lvqstudio.gui.widgets.banner import Banner
from lvqstudio.gui.widgets.basics import STRETCH, ElidedLabel, button, column, combo, empty, holder, row, tip
from lvqstudio.phrases import joined
from lvqstudio.plots.charts.side_by_side_plot import SideBySidePlot

NAME_WIDTH, CONVERT_WIDTH = 175, 120
_SIGNS = {"*": "×", "/": "÷"}
_USES = {Use.CLASS: " (the class)", Use.SELECTION: " (chose the rows)"}
_LABELS_PER_LINE = 3


def label_title(source: Source, label: str) -> str:
    """As the training file has it, with what the steps made of it."""
    last = source.labels.get(label, label)
    return label if last == label else f"{label} ({last})"


class ColumnRow(QFrame):
    def __init__(self, source: Source, names: QStringListModel, change: Callable[[Matching], None]) -> None:
        """`names` are those of the file's columns, after an entry for none. `change` takes all about this column."""
        super().__init__()
        self._source, self._change, self._own = source, change, Matching()
        title = ElidedLabel(source.name + _USES.get(source.use, ""))
        title.setToolTip(tip(title.text()))
        self.theirs = combo(f"The file's column for {source.name}")
        self.theirs.setModel(names)
        self.theirs.activated.connect(self._choose_column)
        self.sign, self.factor = combo(f"Multiply or divide {source.name}"), QLineEdit(placeholderText="1")
        self.sign.setMinimumContentsLength(1)
        self.sign.addItems(list(_SIGNS.values()))
        self.factor.setAccessibleName(f"The factor for {source.name}")
        self.factor.setToolTip(tip("It converts this file's values to the unit of training. 1 keeps them as they are."))
        self.sign.activated.connect(self._set_factor)
        self.factor.editingFinished.connect(self._set_factor)
        self.labels_button = button("Labels…", lambda: self._labels.setVisible(self._labels.isHidden()), style="link")
        self._converter = holder(row(self.sign, self.factor, spacing=4))
        convert = holder(row(self._converter, self.labels_button))
        convert.setFixedWidth(CONVERT_WIDTH)
        for each in (title, self.theirs):
            each.setFixedWidth(NAME_WIDTH)
        self.plot, self.problem, self._grid = SideBySidePlot(), Banner(), QGridLayout()
        self.labels: dict[str, QComboBox] = {}
        self._labels = holder(row(self._grid, STRETCH))
        self._labels.setContentsMargins(NAME_WIDTH + 8, 0, 0, 0)
        self._labels.hide()
        line = row(title, self.theirs, convert, self.plot)
        line.setStretch(3, 1)
        self.setLayout(column(line, self._labels, self.problem, spacing=4))

    def show_column(self, shown: SideBySide, matching: Matching) -> None:
        match, name = shown.match, self._source.name
        self._own = matching.about(name)
        self._paired = match.theirs.name if match.theirs and not match.is_suggested else None
        self.theirs.setCurrentIndex(max(self.theirs.findText(self._paired), 0) if self._paired else 0)
        sign, number = written_factor(matching.factors[name]) if name in matching.factors else ("*", "")
        if number or not self.factor.hasFocus():
            self.sign.setCurrentText(_SIGNS[sign] if number else self.sign.currentText())
            self.factor.setText(number)
        needs_factor = bool(number or match.lacks_factor or match.suggestion.factors)
        has_numbers = self._source.kind is Kind.NUMERIC and (needs_factor or not shown.labels)
        self._converter.setVisible(bool(self._paired) and has_numbers)
        has_labels = bool(self._paired and shown.labels) and not has_numbers
        self.labels_button.setVisible(has_labels)
        self._show_labels(shown)
        if not has_labels or match.unknown or self._own.labels:
            self._labels.setVisible(has_labels)
        self.plot.show_column(shown)
        self._show_problem(match)

    def _show_labels(self, shown: SideBySide) -> None:
        if list(shown.labels) != list(self.labels):
            empty(self._grid)
            self.labels = {theirs: self._label_list(theirs) for theirs in shown.labels}
            for at, (theirs, choices) in enumerate(self.labels.items()):
                name = ElidedLabel(f"“{theirs}” is")
                name.setMaximumWidth(150)
                self._grid.addWidget(holder(row(name, choices, spacing=4)), *divmod(at, _LABELS_PER_LINE))
        for theirs, ours in shown.labels.items():
            choices = self.labels[theirs]
            if ours and choices.findData(ours) < 0:
                choices.addItem(ours, ours)
            choices.setCurrentIndex(0 if ours is None else choices.findData(ours))

    def _label_list(self, theirs: str) -> QComboBox:
        choices = combo(f"What {theirs} is in {self._source.name}")
        choices.setFixedWidth(130)
        choices.addItem("(not matched)", None)
        choices.addItem("(missing)", "")
        for ours in self._source.labels:
            choices.addItem(label_title(self._source, ours), ours)
        choices.activated.connect(partial(self._set_label, theirs, choices))
        return choices

    def _show_problem(self, match: ColumnMatch) -> None:
        name, suggestion = self._source.name, match.suggestion
        text, action = match.problem, ""
        if match.is_suggested and match.theirs:
            suggestion, action = Matching({name: match.theirs.name}), f"Use “{match.theirs.name}”"
        elif name in suggestion.factors:
            sign, number = written_factor(suggestion.factors[name])
            action = f"Use {_SIGNS[sign]} {number}"
            advice = "The factor is only an estimate, so type the exact one if you know it."
            text += f" {advice}" if match.is_estimate else " The factor is suggested by the distributions."
        elif pairs := suggestion.labels.get(name):
            guess = joined(f"“{theirs}” is “{label_title(self._source, ours)}”" for theirs, ours in pairs.items())
            text, action = f"{text} Perhaps {guess}.", "Use these labels"
        elif text and match.theirs is None:
            text += " Choose the one that holds its values."
            if self._source.use is Use.INPUT:
                text += " If they are unknown, add an empty column to the file."
        elif match.lacks_factor:
            text += " Type the factor that converts it."
        remedies = [(action, partial(self._change, self._own | suggestion))] if action else []
        if name in suggestion.factors or match.lacks_factor:
            remedies.append(("Keep as it is", partial(self._change, self._own | Matching(factors={name: 1}))))
        self.problem.say(text, "warning" if match.is_needed else "note", remedies)

    def _choose_column(self, at: int) -> None:
        """A factor or a label was meant for the column before."""
        theirs = self.theirs.currentText() if at else ""
        if theirs != (self._paired or ""):
            self._change(Matching({self._source.name: theirs}))

    def _set_factor(self) -> None:
        name, text = self._source.name, self.factor.text().strip()
        try:
            factors = {name: typed_factor(list(_SIGNS)[self.sign.currentIndex()], text)} if text else {}
        except InputError as error:
            self.problem.say(str(error), "error")
            return
        if factors != self._own.factors:
            self._change(Matching(self._own.columns, factors, self._own.labels))

    def _set_label(self, theirs: str, choices: QComboBox, _at: int) -> None:
        name, ours = self._source.name, choices.currentData()
        labels = {key: value for key, value in self._own.labels.get(name, {}).items() if key != theirs}
        labels |= {} if ours is None else {theirs: ours}
        self._change(Matching(self._own.columns, self._own.factors, {name: labels} if labels else {}))
