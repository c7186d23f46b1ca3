import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from polysieve.experiments.pipeline.archive import Archive, archive_writer
from polysieve.experiments.pipeline.fingerprint import fingerprint, module_file, reachable_files
from polysieve.experiments.stages.cases import Cases
from polysieve.experiments.stages.references import shared_reference
from polysieve.experiments.stages.sampling import Sampler
from polysieve.learners.paper import BoundedContaminationLearner, LabelNoiseLearner

HALFSPACE = {"marginal": "gaussian", "concept": "halfspace", "dimension": 3}
SIZES = {"rows": 200, "test_rows": 300, "reference_rows": 400}


def sampler(*data, name="one", **files):
    return Sampler(1, name, 2, list(data), SIZES, files=files)


def samples(sampler):
    """All fields of each sample, whichever file they go to."""
    return {
        key: {
            name: value
            for record in (sampler.generate(key) | sampler.reference(key)).values()
            for name, value in record.items()
        }
        for key in sampler.samples
    }


def test_a_sample_depends_on_its_scenario_and_entry_and_on_no_other():
    alone = samples(sampler(HALFSPACE))
    among = samples(sampler(HALFSPACE | {"dimension": [2, 3]}))
    elsewhere = samples(sampler(HALFSPACE, name="two"))
    assert (len(alone), len(among)) == (2, 4)
    for key, sample in alone.items():
        assert np.array_equal(sample["X"], among[key]["X"])
        assert not np.array_equal(sample["X"], elsewhere[key]["X"])


def test_training_test_and_reference_rows_are_distinct_and_share_a_concept():
    drawn = samples(sampler(HALFSPACE))
    parts = [sample[name] for sample in drawn.values() for name in ("X", "X_test", "X_ref")]
    assert len(np.unique(np.vstack(parts), axis=0)) == 2 * 900
    for key, sample in drawn.items():
        concept = sampler(HALFSPACE).concept(key)
        for part in ("", "_test", "_ref"):
            assert np.array_equal(concept(sample["X" + part]), sample["y" + part])


def test_two_rules_cut_disjoint_parts_from_one_real_table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("row,label\n" + "".join(f"{n},{n % 2}\n" for n in range(2000)))
    _, sample = samples(sampler({"dataset": "magic"}, magic=path)).popitem()
    assert len({row for part in ("X", "X_test", "X_ref") for row in sample[part]["row"]}) == 900
    assert np.array_equal(sample["y_ref"] > 0, sample["X_ref"]["row"] % 2 == 1)


def test_noise_reaches_the_sample_and_the_test_rows_but_not_the_ideal_ones():
    noisy = sampler(HALFSPACE | {"noise": "random", "noise_rate": 0.3})
    key, sample = samples(noisy).popitem()
    for part in ("", "_test"):
        true = noisy.concept(key)(sample["X" + part])
        assert np.mean(sample["y" + part] != true) == pytest.approx(0.3, abs=0.1)
        assert np.array_equal(sample[f"y{part}_ideal"], true)


def write(path, **records):
    with archive_writer(path) as add:
        for key, record in records.items():
            add(key.replace("_", "/"), record)
    return str(path)


def test_records_come_back_whole_and_open_in_numpy(tmp_path):
    table = pd.DataFrame({"n": [1, 300], "x": [0.1, np.nan], "word": ["é", None]})
    arrays = {"signs": np.array([-1.0, 1]), "halves": np.array([0.5, np.nan]), "x": np.array([0.1])}
    path = write(tmp_path / "a.npz", a_0={"table": table, "about": {"Q": 2}, **arrays})
    record = Archive(path)["a/0"]
    pd.testing.assert_frame_equal(record["table"], table)
    assert record["about"] == {"Q": 2}
    for name, array in arrays.items():
        np.testing.assert_array_equal(record[name], array, strict=True)
    with np.load(path, allow_pickle=False) as file:
        assert pd.DataFrame(file["a/0/table"])["n"].tolist() == [1, 300]


def test_a_sparse_matrix_keeps_its_shape_and_cells(tmp_path):
    X = csr_array([[0, 2.5, 0], [0, 0, 0]])
    restored = Archive(write(tmp_path / "a.npz", a_0={"X": X}))["a/0"]["X"]
    assert restored.nnz == 1 and np.array_equal(restored.toarray(), X.toarray())


def test_a_cases_own_reference_replaces_its_samples(tmp_path):
    rows = write(tmp_path / "input.npz", a_0_plain={"X": 1}, a_0_changed={"X": 2, "X_ref": 4})
    cases = Cases([rows], write(tmp_path / "reference.npz", a_0={"X_ref": 3}))
    assert [case["X_ref"] for case in cases.values()] == [3, 4]


def test_the_halves_of_a_learner_run_none_of_the_code_that_their_hashes_leave_out():
    X, X_ref = np.random.default_rng(0).standard_normal((2, 300, 2))
    X[:20] += 9
    paper = "polysieve.learners.paper"
    steps = {
        "regression": lambda: BoundedContaminationLearner().filter(X, X_ref),
        "filtering": lambda: LabelNoiseLearner().fit(X, X[:, 0] > 0, X_ref).predict(X),
    }
    for unused, step in steps.items():
        called = set()
        sys.setprofile(lambda frame, *_, seen=called: seen.add(frame.f_code.co_filename))
        try:
            step()
        finally:
            sys.setprofile(None)
        cut = tuple((name, f"polysieve.{unused}") for name in (paper, "polysieve.filtering.exact"))
        hashed = reachable_files(module_file(paper), unused=cut)
        ours = {Path(name) for name in called if "/polysieve/" in name}
        assert len(ours) > 3 and ours <= hashed
        assert not [path for path in hashed if path.parent.name == unused]


def test_the_hash_follows_imports_in_functions_and_ignores_comments(tmp_path):
    code = "def f():\n    from polysieve.regression import l1\n    return {}\n"
    texts = [code.format(1), '"""Doc."""\n# Why.\n' + code.format("(1)"), code.format(2)]
    scripts = [tmp_path / f"{number}.py" for number in range(3)]
    for script, text in zip(scripts, texts, strict=True):
        script.write_text(text)
    plain, commented, changed = map(fingerprint, scripts)
    assert plain == commented != changed
    assert module_file("polysieve.regression.interior_point") in reachable_files(scripts[0])


def test_a_shared_reference_gives_the_runs_that_a_fresh_one_does():
    X, X_ref, other = np.random.default_rng(0).standard_normal((3, 1000, 3))
    learner = BoundedContaminationLearner(degree=1)
    for far, reference in ((100, X_ref), (60, X_ref), (60, 3 * other)):
        rows = X + 9 * (np.arange(1000) < far)[:, None]
        fresh = learner.filter(rows, reference)
        shared = learner.filter(rows, reference, prepare=shared_reference)
        assert np.array_equal(shared.keep, fresh.keep)
        assert np.array_equal(
            shared.certificate.reference_weight, fresh.certificate.reference_weight
        )
