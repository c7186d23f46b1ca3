"""Killed runs, failing jobs, bad settings, and use from another workflow."""

import os
import signal
import subprocess
import sys
import time
import zipfile


def test_a_run_killed_in_mid_filter_resumes_to_the_same_tables(built):
    before, kept = built.tables(), built.root / "results/stages/peers/kept-ours.npz"
    targets = [str(kept.relative_to(built.root)), "tables"]
    kept.unlink()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        built.command(*targets), cwd=built.root, start_new_session=True, **quiet
    ) as run:
        while not kept.exists():
            assert run.poll() is None
            time.sleep(0.01)
        os.killpg(run.pid, signal.SIGKILL)
    assert not zipfile.is_zipfile(kept)

    built.run("--unlock")
    assert "rule defend" in built.run(*targets, "--set-threads", "defend=2")
    assert built.tables() == before
    built.run()


def test_a_failing_job_logs_its_traceback_and_the_rest_go_on(built, tmp_path):
    impossible = {
        "marginal": "cube",
        "concept": "tribes",
        "dimension": 3,
        "parameters": {"width": 9},
    }
    good = built.config["scenarios"][0]
    with built.configured(
        scenarios=[good | {"name": "bad", "data": [impossible]}, good], user_data=[]
    ):
        printed = built.run("--directory", tmp_path, "--keep-going", "generated", fails=True)
    assert "width must lie between" in printed
    assert "Traceback" in (tmp_path / "logs/bad/generate.log").read_text()
    assert not list(tmp_path.glob("results/stages/bad/*"))
    assert (tmp_path / f"results/stages/{good['name']}/clean.npz").is_file()


def test_a_bad_key_stops_before_any_job(built):
    printed = built.run("--config", "filter={epsilon: 7}", fails=True)
    assert "filter.epsilon" in printed and "Traceback" not in printed


def test_a_bad_concept_of_the_degrees_table_stops_before_any_job(built):
    with built.configured(degrees=[built.config["degrees"][0] | {"concept": "majorty"}]):
        printed = built.run("--dry-run", fails=True)
    assert "degrees[0]" in printed and "Traceback" not in printed


def test_the_workflow_serves_as_a_module(built, tmp_path):
    (tmp_path / "Snakefile").write_text(
        f'module polysieve:\n    snakefile: "{built.root}/workflow/Snakefile"\n'
        '    config: {"rows": 50, "test_rows": 50, "seeds": 1}\n    prefix: "inner"\n\n'
        "use rule * from polysieve as ps_*\n"
    )
    target = "inner/results/stages/heavy-real/clean.npz"
    for arguments in (["--dry-run", "ps_heavy", "ps_all"], ["--cores", "1", target]):
        command = [sys.executable, "-m", "snakemake", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    assert (tmp_path / target).is_file()
