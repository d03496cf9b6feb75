"""Asking how long the windows are into which recordings are cut."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QSpinBox, QWidget

from lvqstudio.data.column import Column, Role
from lvqstudio.data.limits import MAX_CELLS
from lvqstudio.data.matching.sampling import Sampling
from lvqstudio.data.roles.windows import FEWEST_IN_A_WINDOW, CutIntoWindows, suggested_window
from lvqstudio.data.sequences import gathered
from lvqstudio.data.table import SequenceLayout, Step, Table
from lvqstudio.gui.pages.data.step_dialog import StepDialog, StepMaker
from lvqstudio.gui.services import Services
from lvqstudio.gui.widgets.forms import add_row
from lvqstudio.phrases import counted
from lvqstudio.study.data import Data

_PURPOSE = (
    "Each window becomes a case with an answer of its own, here and in later files. The windows of one recording are "
    "never split between training and testing. Choose a length in which the class shows, such as several turns of a "
    "shaft."
)


class WindowDialog(StepDialog):
    def __init__(self, parent: QWidget, services: Services, data: Data, _selected: Sequence[Column]) -> None:
        super().__init__(parent, services, data, "Cut into windows")
        self.length = QSpinBox(minimum=FEWEST_IN_A_WINDOW, maximum=MAX_CELLS, suffix=" time points")
        for sequence in self.table.with_role(Role.SEQUENCE):
            count = len(sequence.levels) or sequence.distinct()
            self.length.setValue(sequence.window or suggested_window(len(self.table) // max(count, 1)))
        add_row(self.form, "Length", self.length, "The time points after a recording's last whole window are not used.")
        self.lay_out(_PURPOSE)
        self.length.valueChanged.connect(self.preview)
        self.preview()

    def step_maker(self) -> StepMaker:
        length = self.length.value()
        return lambda _table: [CutIntoWindows(length)]

    def describe(self, steps: Sequence[Step], after: Table) -> str:
        windows = gathered(after, SequenceLayout.of(after))
        frames = windows.frames
        assert frames
        sampling = Sampling.of(frames, np.arange(len(windows)))
        recordings = counted(windows.column(frames.layout.sequence or "").distinct(), "recordings")
        duration = sampling.duration(frames.layout.window)
        return f"Result: {counted(len(windows), 'windows')} of {duration} from {recordings}."
