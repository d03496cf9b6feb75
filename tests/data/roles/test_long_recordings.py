from lvqstudio.data.roles.windows import CutIntoWindows
from lvqstudio.model.task import Task
from tests.recordings import vibration
from tests.tables import read_frame


def offers(table):
    return {choice.label: choice.edit for note in table.notes for choice in note.choices}


def test_a_few_long_recordings_are_recognised_and_windows_are_offered():
    frame = vibration(4, 12_000)
    plain = read_frame(frame, class_name="state")
    whole = offers(plain)["Read as sequences"](plain)
    assert offers(whole)["Cut into windows of 2,048"] == CutIntoWindows(2048)
    cut = CutIntoWindows(2048)(whole)
    assert len(Task.of(cut).y) == 20
    assert "Cut into windows of 2,048" not in offers(cut)
