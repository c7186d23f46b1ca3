"""Every cluster rule through a real one-node Slurm, in a network namespace with only loopback."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from string import Template

import pytest
import yaml

pytestmark = pytest.mark.slurm
PATH = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"])


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_until(condition, what):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"{what} did not start"
        time.sleep(0.2)


def write_settings(folder):
    """The cluster's files, and the environment in which commands find them."""
    template = Template(Path(__file__).with_name("slurm.conf").read_text())
    settings = folder / "slurm.conf"
    settings.write_text(template.substitute(folder=folder))
    for name in ("state", "spool", "bin"):
        (folder / name).mkdir()
    # Inside a job, Snakemake drops every SLURM_ variable before it calls srun.
    wrapper = folder / "bin/srun"
    wrapper.write_text(f'#!/bin/sh\nSLURM_CONF={settings} exec {shutil.which("srun")} "$@"\n')
    wrapper.chmod(0o755)
    return os.environ | {"SLURM_CONF": str(settings), "PATH": f"{folder}/bin{os.pathsep}{PATH}"}


@pytest.fixture
def cluster():
    """Yields the command prefix and the environment that reach the cluster."""
    missing = [p for p in ("slurmctld", "slurmd", "munged", "ip") if not shutil.which(p, path=PATH)]
    if missing or os.geteuid():
        pytest.fail("this test needs root, and Debian's slurm-wlm, munge and iproute2")
    with ExitStack() as stack:
        # A socket's path has a length limit that pytest's folders can exceed.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        folder.chmod(0o755)
        env = write_settings(folder)
        # Slurm resolves no name while 127.0.0.1 is the only address, hence a second one.
        setup = "hostname localhost && ip link set lo up && ip address add 127.0.0.2/8 dev lo"
        hold = f"{setup} && echo ready && exec sleep infinity"
        holder = stack.enter_context(
            running("unshare", "--net", "--uts", "sh", "-c", hold, env=env, stdout=subprocess.PIPE)
        )
        assert holder.stdout.readline() == b"ready\n"
        inside = ["nsenter", "--net", "--uts", f"--target={holder.pid}"]

        def ask(*command):
            return subprocess.run(
                [*inside, *command], env=env, capture_output=True, text=True
            ).stdout

        subprocess.run(["mungekey", "--keyfile", folder / "munge.key"], env=env, check=True)
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        munged = [
            "munged",
            "--foreground",
            *(f"--{k}={folder}/munge.{v}" for k, v in files.items()),
        ]
        stack.enter_context(running(*inside, *munged, env=env))
        wait_until((folder / "munge.sock").exists, "munged")
        for daemon in ("slurmctld", "slurmd"):
            stack.enter_context(running(*inside, daemon, "-D", env=env, cwd=folder))
        wait_until(lambda: ask("sinfo", "--noheader", "--format=%T").strip() == "idle", "Slurm")
        stack.callback(ask, "scancel", "--user=root")
        yield inside, env, ask


def test_slurm_gives_the_tables_of_a_local_run(cluster, make_project):
    inside, env, ask = cluster
    local, remote = make_project(users=()), make_project(users=())
    for project in (local, remote):
        # Between them these scenarios use every rule, and each further job costs seconds.
        names = ("bounded", "peers-adaptive")
        project.config["scenarios"] = [s for s in project.config["scenarios"] if s["name"] in names]
        (project.root / "test.yaml").write_text(yaml.safe_dump(project.config))
    # This Slurm keeps no accounts, so jobs are watched through squeue.
    options = "--slurm-status-command squeue --slurm-no-account --seconds-between-status-checks 1"
    options += " --slurm-init-seconds-before-status-checks 1 --retries 0"
    remote.run("tables", "--profile", "profiles/slurm", *options.split(), prefix=inside, env=env)
    jobs = ask("squeue", "--states=all", "--noheader", "--format=%T").split()
    assert len(jobs) >= 6 * len(remote.config["scenarios"]) and set(jobs) == {"COMPLETED"}
    local.run("tables")
    assert len(local.tables()) >= 24 and remote.tables() == local.tables()
