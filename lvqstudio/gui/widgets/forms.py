"""Controls with their names beside them."""

from PySide6.QtWidgets import QFormLayout, QWidget

from lvqstudio.gui.widgets.basics import label, tip


def form_layout() -> QFormLayout:
    form = QFormLayout(horizontalSpacing=8, verticalSpacing=6)
    form.setContentsMargins(0, 0, 0, 0)
    form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return form


def add_row(form: QFormLayout, text: str, control: QWidget, help: str) -> None:
    name = label(text)
    name.setToolTip(tip(help))
    name.setBuddy(control)
    control.setToolTip(tip(help))
    control.setAccessibleName(text)
    form.addRow(name, control)
