"""A small poisoned table, and the command line called in process."""

import contextlib
import io
import itertools
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from polysieve.cli import main

POISON = 80


def draw(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"{number:03}" for number in range(rows)],
            "size": rng.normal(size=rows).round(4),
            "price": (5000 + 1000 * rng.normal(size=rows)).round(2),
            "colour": rng.choice(["red", "sea green", "café"], rows),
        }
    )
    margin = frame["size"] + (frame.price - 5000) / 1000
    return frame.assign(label=np.where(margin > 0, "yes", "no"))


@dataclass
class Outcome:
    code: int
    out: str
    err: str
    target: Path | None = None
    train: Path | None = None
    reference: Path | None = None

    @property
    def rows(self):
        assert self.code == 0, self.out + self.err
        path = self.target / "rows.csv" if self.target.is_dir() else self.target
        return pd.read_csv(path, dtype=str, keep_default_na=False)

    @property
    def keep(self):
        return (self.rows.decision == "keep").to_numpy()

    @property
    def report(self):
        return (self.target / "report.html").read_text(encoding="utf-8")

    def assert_error(self, *words):
        assert self.code == 2, self.out + self.err
        assert self.err.count("\n") == 1
        for word in words:
            assert word in self.err


class Workbench:
    """Runs commands on frames, which it saves as CSV, or on paths."""

    def __init__(self, folder):
        self.folder, self.counter = folder, itertools.count()

    def run(self, *arguments):
        out, err = io.StringIO(), io.StringIO()
        arguments = [str(argument) for argument in arguments]
        if len(arguments) > 1:
            arguments.append("--quiet")
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            code = main(arguments)
        return Outcome(code, out.getvalue(), err.getvalue())

    def fresh(self, name):
        folder = self.folder / str(next(self.counter))
        folder.mkdir()
        return folder / name

    def save(self, content, name):
        if isinstance(content, Path | str):
            return content
        path = self.fresh(name)
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            content.to_csv(path, index=False)
        return path

    def command(self, name, train, reference, *options, target=None):
        train, reference = self.save(train, "train.csv"), self.save(reference, "ref.csv")
        out = ["--out", target] if target else []
        outcome = self.run(
            name, train, "--reference", reference, "--label", "label", *out, *options
        )
        outcome.target, outcome.train, outcome.reference = target, train, reference
        return outcome

    def clean(self, train, reference, *options):
        return self.command("clean", train, reference, *options, target=self.fresh("out"))

    def fit(self, train, reference, *options):
        outcome = self.command("fit", train, reference, *options, target=self.fresh("model.npz"))
        assert outcome.code == 0, outcome.out + outcome.err
        return outcome.target

    def predict(self, model, data, *options):
        target = self.fresh("predictions.csv")
        outcome = self.run("predict", model, self.save(data, "new.csv"), "--out", target, *options)
        outcome.target = target
        return outcome

    def verify(self, cleaned, train=None, reference=None):
        reference = self.save(cleaned.reference if reference is None else reference, "ref.csv")
        train = self.save(cleaned.train if train is None else train, "train.csv")
        return self.run("verify", cleaned.target, train, "--reference", reference)


@pytest.fixture(scope="session")
def bench(tmp_path_factory):
    return Workbench(tmp_path_factory.mktemp("bench"))


@pytest.fixture(scope="session", name="draw")
def draw_fixture():
    return draw


@pytest.fixture(scope="session")
def poisoned():
    return np.arange(480) % 6 == 5


@pytest.fixture(scope="session")
def train(poisoned):
    """400 clean rows, and a tight cluster of 80 with the wrong label. Do not change it in place."""
    frame, rng = draw(len(poisoned), 1), np.random.default_rng(2)
    frame.loc[poisoned, "size"] = rng.normal(3.5, 0.05, POISON).round(4)
    frame.loc[poisoned, "price"] = rng.normal(7500, 50, POISON).round(2)
    frame.loc[poisoned, "label"] = "no"
    return frame


@pytest.fixture(scope="session")
def reference():
    return draw(400, 3).drop(columns="label")


@pytest.fixture(scope="session")
def new():
    return draw(200, 4)


@pytest.fixture(scope="session")
def baseline(bench, train, reference):
    return bench.clean(train, reference)


@pytest.fixture(scope="session")
def model(bench, train, reference):
    return bench.fit(train, reference)


@pytest.fixture(scope="session")
def predicted(bench, model, new):
    return bench.predict(model, new).rows.prediction
