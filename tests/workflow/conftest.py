import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
PARTS = ["workflow", "config", "envs", "profiles", "resources", "src"]
USER = {"name": "mine", "train": "train.csv", "reference": "reference.csv", "label": "income"}


class Project:
    """A copy of the checkout, set to the small overlay, that tests may run and edit."""

    def __init__(self, root, users=(USER,)):
        self.root = root
        for part in PARTS:
            shutil.copytree(ROOT / part, root / part)
        shutil.copy(ROOT / "Snakefile", root)
        for name in ("train.csv", "reference.csv"):
            lines = (ROOT / "examples" / name).read_bytes().splitlines(keepends=True)
            (root / name).write_bytes(b"".join(lines[:601]))
        self.config = yaml.safe_load((root / "config/small.yaml").read_text())
        self.config["user_data"] = list(users)
        (root / "test.yaml").write_text(yaml.safe_dump(self.config))

    def command(self, *arguments):
        options = ["--configfile", "test.yaml", "--cores", "8"]
        return [sys.executable, "-m", "snakemake", *options, *arguments]

    def run(self, *arguments, fails=False, prefix=(), **options):
        """Run Snakemake, check its exit code, and return what it printed."""
        done = subprocess.run(
            [*prefix, *self.command(*arguments)],
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            **options,
        )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        return done.stdout

    def planned(self, *arguments):
        """The jobs that would run, each named by its log, such as ``bounded/regress``."""
        return set(re.findall(r"log: logs/(\S+)\.log", self.run("--dry-run", *arguments)))

    def tables(self):
        return {path.name: path.read_bytes() for path in (self.root / "results/tables").iterdir()}

    @contextmanager
    def edited(self, name, change):
        path = self.root / name
        original = path.read_bytes()
        path.write_bytes(change(original.decode()).encode())
        try:
            yield
        finally:
            path.write_bytes(original)

    def configured(self, **changes):
        return self.edited("test.yaml", lambda _: yaml.safe_dump(self.config | changes))


@pytest.fixture(scope="session")
def make_project(tmp_path_factory):
    return lambda **options: Project(tmp_path_factory.mktemp("project"), **options)


@pytest.fixture(scope="session")
def built(make_project):
    """The whole DAG, run once. Every test leaves it up to date."""
    project = make_project()
    project.run()
    return project
