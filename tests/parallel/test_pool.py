"""Worker processes help with folds, change no answer, hide no error and outlive nothing."""

import logging
import multiprocessing
import os
import subprocess
import sys
import threading
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest

from lvqstudio.analysis.comparison import baselines
from lvqstudio.analysis.comparison.candidates import make_candidates
from lvqstudio.analysis.comparison.running import ComparisonRunner
from lvqstudio.analysis.runs.run import Experiment
from lvqstudio.analysis.validation.plans import CrossValidation
from lvqstudio.data.table import Note, Remedy
from lvqstudio.errors import InputError
from lvqstudio.parallel import pool, workers
from lvqstudio.parallel.cancellation import cancellable
from tests.analysis.comparison.test_comparison import compared
from tests.parallel import jobs
from tests.tables import SAMPLE_PATHS, gestures, read_frame, recipe, run_of, sample


def wait_until(condition):
    while not condition():
        time.sleep(0.01)


def wait_for_no_workers():
    wait_until(lambda: not multiprocessing.active_children())


@pytest.fixture
def eager(monkeypatch):
    """One worker joins at once. Neither it nor a thread of loky's is left afterwards."""
    threads = set(threading.enumerate())
    monkeypatch.setattr(pool, "SECONDS_FOR_NEW_WORKERS", 0)
    monkeypatch.setattr(pool, "SECONDS_FOR_IDLE_WORKERS", 0)
    monkeypatch.setattr(pool, "cores", lambda: 2)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    yield
    workers.shut_down()
    wait_for_no_workers()
    wait_until(lambda: set(threading.enumerate()) <= threads)


@pytest.fixture
def lazy(eager, monkeypatch):
    """This process does the first job, and leaves all others to its worker."""
    next_job = pool.WorkerPool._next_job

    def for_workers_only(self):
        return next_job(self) if self._lock._is_owned() else None

    monkeypatch.setattr(pool.WorkerPool, "_next_job", for_workers_only)


def results_of(*all_jobs):
    running = pool.WorkerPool(all_jobs, cells=1)
    assert list(running)[-1] == len(all_jobs)
    return running.results


def assert_same(ours, theirs):
    assert np.array_equal(ours.evaluation.predicted, theirs.evaluation.predicted)
    assert np.array_equal(ours.evaluation.probabilities, theirs.evaluation.probabilities)


@pytest.mark.parametrize("of_sequences", [False, True])
def test_another_process_compares_as_this_one_does(lazy, monkeypatch, of_sequences):
    names, table = ["auto", "lvq1", *baselines.BASELINES], sample("penguins")
    if of_sequences:
        names, table = ["lvq1", "logistic"], read_frame(gestures(), sequence="take", time="step")
    theirs = compared(table, names, CrossValidation(2)).contests[0].results
    wait_for_no_workers()
    monkeypatch.undo()
    monkeypatch.setattr(pool, "cores", lambda: 1)
    for ours, other in zip(compared(table, names, CrossValidation(2)).contests[0].results, theirs, strict=True):
        assert_same(ours, other)


def test_a_waiting_process_serves_one_run_after_another(lazy, monkeypatch):
    workers.keep_ready(int)
    [child] = multiprocessing.active_children()
    studies = [
        (
            replace(sample("wine"), notes=(Note("", (Remedy("", edit=lambda table: table),)),)),
            recipe("gmlvq"),
            CrossValidation(3),
        ),
        (sample("iris"), recipe("lvq1"), CrossValidation(4)),
    ]
    theirs = [run_of(*study) for study in studies]
    assert multiprocessing.active_children() == [child]
    workers.shut_down()
    monkeypatch.undo()
    monkeypatch.setattr(pool, "cores", lambda: 1)
    for study, other in zip(studies, theirs, strict=True):
        assert_same(ours := run_of(*study), other)
        np.testing.assert_array_equal(ours.ranking.intervals, other.ranking.intervals)


def test_the_command_line_gives_the_same_on_one_core_and_on_two():
    script = (
        "import lvqstudio.cli, lvqstudio.parallel.pool as p; "
        "p.cores = lambda: {}; p.SECONDS_FOR_NEW_WORKERS = 0; lvqstudio.cli.main()"
    )
    command = ["evaluate", SAMPLE_PATHS["wine"], "--repeats", "3", "--json"]
    one, two = (subprocess.check_output([sys.executable, "-c", script.format(cores), *command]) for cores in (1, 2))
    assert one == two


def test_the_job_of_a_worker_that_dies_is_done_here_and_the_loss_is_logged(eager, tmp_path, caplog):
    job = partial(jobs.die_in_a_worker, tmp_path / "begun")
    assert results_of(job, job, job) == dict.fromkeys(range(3), os.getpid())
    assert [record.levelno for record in caplog.records] == [logging.WARNING]


def test_a_worker_that_is_killed_while_it_starts_holds_nothing_up(eager, tmp_path, caplog):
    more_than_a_pipe_holds = bytes(5_000_000)
    job = partial(jobs.wait_for, tmp_path / "go", more_than_a_pipe_holds)
    running = pool.WorkerPool([job, job], cells=1)
    steps = iter(running)
    next(steps)
    [child] = multiprocessing.active_children()
    child.kill()
    while not caplog.records:
        next(steps)
    (tmp_path / "go").touch()
    list(steps)
    assert running.results == dict.fromkeys(range(2), os.getpid())


@pytest.mark.parametrize("error", [InputError("bad input"), ZeroDivisionError("a fault")], ids=repr)
def test_an_error_in_a_worker_is_raised_here_with_its_traceback(eager, tmp_path, error):
    with pytest.raises(type(error), match=str(error)) as raised:
        results_of(partial(jobs.wait_for, tmp_path / "never"), partial(jobs.fail, error))
    assert "in fail" in str(raised.value.__cause__)


def test_the_work_goes_on_where_no_process_can_be_started(eager, monkeypatch, tmp_path, caplog):
    def refuse(_process):
        raise OSError("no more processes")

    monkeypatch.setattr(multiprocessing.get_context("spawn").Process, "start", refuse)
    job = partial(jobs.wait_for, tmp_path)
    assert results_of(job, job) == dict.fromkeys(range(2), os.getpid())
    assert "no more processes" in caplog.text


def test_short_work_does_not_wait_for_a_worker_that_is_still_starting(eager, tmp_path):
    workers.keep_ready(partial(time.sleep, 1e6))
    job = partial(jobs.wait_for, tmp_path)
    assert results_of(job, job, job) == dict.fromkeys(range(3), os.getpid())


def test_closing_ends_a_job_that_would_never_yield_and_its_worker_is_replaced(eager, tmp_path):
    workers.keep_ready(int)
    [child] = multiprocessing.active_children()
    job = partial(jobs.hang_in_a_worker, tmp_path / "begun")
    with closing(iter(pool.WorkerPool([job, job], cells=1))) as steps:
        next(done for done in steps if done)
    wait_until(lambda: child not in multiprocessing.active_children())
    assert len(multiprocessing.active_children()) == 1


@pytest.mark.parametrize("ending", ["os._exit(0)", "steps.close()"])
def test_no_worker_outlives_the_program(tmp_path, ending):
    script = f"""
import functools, os, pathlib, sys
from lvqstudio.parallel import pool
from tests.parallel import jobs
pool.cores, pool.SECONDS_FOR_NEW_WORKERS = lambda: 2, 0
job = functools.partial(jobs.hang_in_a_worker, pathlib.Path(sys.argv[1]))
steps = iter(pool.WorkerPool([job, job], cells=1))
next(done for done in steps if done)
{ending}
"""
    # A worker inherits the pipe of the output, so this returns only when that has ended too.
    assert subprocess.run([sys.executable, "-c", script, tmp_path / "begun"], capture_output=True).returncode == 0


@pytest.mark.parametrize(("needed", "started"), [(0, 1), (1e6, 0)])
def test_only_long_work_starts_a_process_and_closing_ends_it(eager, monkeypatch, needed, started):
    monkeypatch.setattr(pool, "SECONDS_FOR_NEW_WORKERS", needed)
    comparing = ComparisonRunner(
        [(sample("iris"), CrossValidation(3))], make_candidates(["glvq", "lvq1"], {}, baselines=False), 0
    )
    with closing(iter(comparing)) as shares:
        next(share for share in shares if share > 0)
        assert len(multiprocessing.active_children()) == started
    wait_for_no_workers()


@pytest.mark.parametrize("name", ["auto", "lvq3", "gmlvq", "som", "knn"])
def test_a_run_that_is_interrupted_anywhere_keeps_a_model_that_answers(name):
    table, kept = sample("wine"), 0
    for checks in 2 ** np.arange(11):
        experiment, left = Experiment(table, recipe(name), CrossValidation(3)), iter(range(checks))
        with cancellable(lambda left=left: next(left, None) is None), closing(iter(experiment)) as steps:
            list(steps)
        if experiment.training.begun:
            run, kept = experiment.result(), kept + 1
            assert run.stopped != experiment.finished
            assert np.allclose(run.model.class_probabilities(table).sum(axis=1), 1)
    assert kept
