"""Pipes, signals, a full disk and progress."""

import io
import logging
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from polysieve.commands import progress
from polysieve.commands.terminal import show

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
# The real entry point and staging, around a stand-in for the slow part.
PROGRAM = """
import os, pathlib, resource, signal, sys
from polysieve.cli import main
from polysieve.commands import actions
from polysieve.tabular.staging import staged

def clean(given):
    with staged([pathlib.Path(given.out, name) for name in "ab"], False) as stage:
        {during}
        for name in "ab":
            (stage / name).write_text("x" * 100)
    actions.show("verdict")
    return 1

actions.clean = clean
sys.exit(main(["clean", "t", "--reference", "r", "--out", "out", *sys.argv[1:]]))
"""


def run(folder, *arguments, during="pass", **streams):
    command = [sys.executable, "-c", PROGRAM.format(during=during), *arguments]
    return subprocess.run(command, cwd=folder, stderr=subprocess.PIPE, text=True, **streams)


@pytest.mark.parametrize(("arguments", "code"), [([], 1), (["--help"], 0)])
def test_a_closed_pipe_is_silent_and_keeps_the_exit_code(tmp_path, arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    outcome = run(tmp_path, *arguments, stdout=writer)
    os.close(writer)
    assert (outcome.returncode, outcome.stderr) == (code, "")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(tmp_path):
    with open("/dev/full", "w") as full:
        outcome = run(tmp_path, stdout=full)
    assert outcome.returncode == 2
    assert outcome.stderr.startswith("polysieve: error: standard output: No space")


def test_a_failed_write_names_the_folder(tmp_path):
    outcome = run(tmp_path, during="resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))")
    assert (outcome.returncode, list((tmp_path / "out").iterdir())) == (2, [])
    assert outcome.stderr.startswith("polysieve: error: out: File too large")


def test_termination_leaves_nothing_unfinished(tmp_path):
    outcome = run(tmp_path, during="signal.raise_signal(signal.SIGTERM)")
    assert (outcome.returncode, outcome.stderr) == (-signal.SIGTERM, "")
    assert list((tmp_path / "out").iterdir()) == []


def test_a_cell_cannot_steer_the_terminal(capsys):
    show("site is \x1b[2J\r東京")
    assert capsys.readouterr().out == "site is \\x1b[2J\\r東京\n"


@pytest.mark.parametrize(
    ("terminal", "silent", "quiet", "shown"),
    [
        (True, 99, False, True),
        (False, 0, False, True),
        (False, 99, False, False),
        (True, 0, True, False),
    ],
)
def test_progress_shows_the_step(monkeypatch, terminal, silent, quiet, shown):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "SILENT_SECONDS", silent)
    with progress.progress(quiet):
        logging.getLogger("polysieve.tabular").info("Reading %s", "[/big].csv")
    assert ("Reading [/big].csv" in stream.getvalue()) == shown
