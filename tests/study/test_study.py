import shutil
import subprocess
import sys

from lvqstudio.data.io.other_tables import OtherTable
from lvqstudio.data.preparation.steps import ReadAsDates
from lvqstudio.study.data import open_table
from lvqstudio.study.project import load_project
from tests.storage.studies import quietly
from tests.study.test_project import RELEASED
from tests.tables import hospital_workbook

WITHOUT_QT = """
import sys
from dataclasses import replace
from pathlib import Path
from lvqstudio.analysis.validation.plans import Split
from lvqstudio.data.preparation.steps import MergeLabels, TakeNoClass
from lvqstudio.study.project import load_project, save_project
from lvqstudio.study.study import Study

path, study = Path(sys.argv[1]), Study()
study.restore(load_project(path))
study.set_data(study.data.apply(MergeLabels("class", ("=1+1", "<b>x</b>"), "both")))
study.set_data(study.data.apply(TakeNoClass()))
study.undo()
study.train(replace(study.request, test=Split(50)))
study.rename(study.selected, "Merged")
save_project(study.project(), path)
print(*sorted({"PySide6", "shiboken6", "pyqtgraph", "lvqstudio.gui"} & set(sys.modules)))
"""


def test_a_project_is_loaded_changed_and_saved_without_qt(tmp_path):
    shutil.copy(RELEASED, path := tmp_path / "p.lvqproj")
    done = subprocess.run([sys.executable, "-c", WITHOUT_QT, str(path)], capture_output=True, text=True)
    assert (done.stderr, done.stdout) == ("", "\n")
    before, after = load_project(RELEASED), load_project(path)
    assert [entry.name for entry in after.entries] == ["Merged", *(entry.name for entry in before.entries)]
    assert after.selected.run.evaluation.classes == ("both", 'a,"b µ')
    assert after.data.steps[:-1] == before.data.steps
    assert (after.page, after.request.settings) == (before.page, before.request.settings)
    assert after.compared.comparison.seed == before.compared.comparison.seed


def test_dates_that_were_mended_in_the_file_are_not_converted_again():
    [old] = open_table("visit day,class\n45352,a\n45356,b\n", None, quietly)
    old = old.apply(ReadAsDates(("visit day",)))
    _, new = open_table("visit day,class\n2024-03-01,a\n2024-03-05,b\n", old, quietly)
    assert new.table.column("visit day").values.tolist() == old.table.column("visit day").values.tolist()


def test_a_new_version_of_a_workbook_is_joined_to_its_own_sheet(tmp_path):
    [data] = open_table(first := hospital_workbook(tmp_path / "a.xlsx", 20), None, quietly)
    sheet = OtherTable(first, "Outcomes", is_same_file=True)
    data = data.apply(sheet.join(data.table, sheet.read(), ("PatientID", "Patient ID")))
    _, again = open_table(hospital_workbook(tmp_path / "b.xlsx", 40), data, quietly)
    assert (len(again.table), again.table.column("Status").is_missing().sum()) == (40, 1)
