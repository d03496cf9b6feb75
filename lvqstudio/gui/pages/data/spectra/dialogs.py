"""Asking for a region to leave out, and for the unit of the axis."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from lvqstudio.data.column import Column, Kind
from lvqstudio.data.preparation.spectra import LeaveOutRegion, SetAxisUnit
from lvqstudio.data.preparation.typed_values import typed_number
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.basics import combo
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.study.data import Data

_UNITS = ("", "cm⁻¹", "nm", "µm", "m/z", "ppm", "eV")


class RegionDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, _selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Leave out a region")
        self.first, self.last = QLineEdit(), QLineEdit()
        for name, field in (("From", self.first), ("To", self.last)):
            add_row(self.form, name, field, "A position on the axis.")
            field.textChanged.connect(self.preview)
        self.lay_out("The bands from one position to the other are ignored, and a later file need not have them.")

    def step_maker(self) -> StepMaker:
        texts = self.first.text().strip(), self.last.text().strip()
        if not all(texts):
            return lambda _: []
        axis = Column("the axis", Kind.NUMERIC, np.zeros(0))
        step = LeaveOutRegion(*(float(typed_number(axis, text)) for text in texts))
        return lambda _: [step]


class AxisUnitDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, _selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Unit of the axis")
        self.unit = combo("Unit")
        self.unit.setEditable(True)
        self.unit.addItems(_UNITS)
        self.unit.setCurrentText(self.table.conventions.axis_unit)
        add_row(self.form, "Unit", self.unit, "Choose one, or type another.")
        self.lay_out("The unit of the positions by which the bands are named. The numbers are not converted.")

    def step_maker(self) -> StepMaker:
        unit = self.unit.currentText().strip()
        return lambda table: [SetAxisUnit(unit)] if unit != table.conventions.axis_unit else []
