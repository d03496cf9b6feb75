"""Each feature through the window beside the same work in Python, and the stalls of every page and tab."""

import sys
from functools import partial

from tests.benchmarks.driver import open_window
from tests.benchmarks.timing import seconds


def features(driver, path, later):
    """Each feature's name, the action in the window, and the same work in Python."""
    from lvqstudio import export_codebook, read_table, validate_model
    from lvqstudio.analysis.explanation.explanation import explain
    from lvqstudio.analysis.explanation.prediction import prediction_table
    from lvqstudio.analysis.projection.embedding import Projection, embedding
    from lvqstudio.analysis.validation.plans import CrossValidation, WholeModel
    from lvqstudio.report.content import build_report
    from lvqstudio.report.formats import render_report
    from lvqstudio.study.project import load_project, save_project
    from tests.tables import run_of

    def report(run, suffix):
        return list(render_report(build_report(run), suffix))

    window, out = driver.window, driver.folder
    yield "load", partial(window.open_path, path), partial(read_table, path)
    workspace, table = driver.workspace, driver.workspace.session.data.table
    for name, plan in (("train GMLVQ", WholeModel()), ("and test by 3 folds", CrossValidation(3))):
        yield name, workspace.train.start, partial(run_of, table, driver.choose("gmlvq", plan), plan)
    run, page, predict = workspace.session.run, workspace.prototypes, workspace.predict
    driver.do("Prototypes", partial(workspace.show_page, page))
    known = page.summaries.known
    yield "map", partial(page.tabs.setCurrentWidget, page.map), partial(embedding, known, Projection.DISCRIMINANT)
    driver.do("Predict", partial(workspace.show_page, predict))
    yield "predict", partial(predict.take, path), lambda: prediction_table(run.model, read_table(path))
    yield "explain", partial(predict.rows.selectRow, 7), partial(explain, run.model, table, 7, known)
    visit_all(driver)
    driver.saving("codebook.csv")
    yield "export", workspace.results.outputs.export, partial(export_codebook, run.model, out / "peer.csv")
    for suffix in (".pdf", ".docx"):
        driver.saving(f"report{suffix}")
        yield f"report as {suffix}", workspace.results.outputs.report, partial(report, run, suffix)
    yield "validate", partial(workspace.results.validator.take, later), partial(validate_model, run.model, later)
    driver.saving("work.lvqproj")
    yield (
        "save project",
        window.projects.save_as,
        partial(save_project, workspace.session.project(), out / "peer.lvqproj"),
    )
    driver.do("new project", window.projects.new)
    yield "open project", partial(window.open_path, out / "work.lvqproj"), partial(load_project, out / "work.lvqproj")


def visit_all(driver):
    workspace = driver.workspace
    for at in range(workspace.tabs.count()):
        driver.do(name := workspace.tabs.tabText(at), partial(workspace.tabs.setCurrentIndex, at))
        tabs = getattr(workspace.tabs.widget(at), "tabs", None)
        for tab in filter(tabs.isTabVisible, range(tabs.count())) if tabs else ():
            driver.do(f"{name}/{tabs.tabText(tab)}", partial(tabs.setCurrentIndex, tab))
            if name == "Prototypes":
                driver.do(f"a click in {tabs.tabText(tab)}", partial(workspace.prototypes.choose, tab % 2))


def main(names=("small", "long", "wide", "many")):
    with open_window() as driver:
        driver.do("getting ready")  # before this process has imported anything for it
        driver.do("How it works", driver.window.lessons.open)
        driver.window.lessons.window.close()
        print(f"Longest stall on the start page: {driver.longest_stall():.0f} ms")
        from tests.benchmarks import shapes

        for name in names:
            shape = shapes.SHAPES[name]
            print("{}: {:,} × {:,}, {} classes, in the window".format(name, *shape))
            for feature, act, peer in features(driver, shapes.file(*shape), shapes.later_file(*shape)):
                spent = driver.do(feature, act)
                print(f"  {feature:22}{spent:9.3f} s {spent / seconds(peer):8.2f} × the same in Python", flush=True)
            driver.do("new project", driver.window.projects.new)
            print(f"Longest stall on any page, {name}: {driver.longest_stall():.0f} ms")


if __name__ == "__main__":
    main(*filter(None, [sys.argv[1:]]))
