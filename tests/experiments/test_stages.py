import numpy as np
import pytest

from polysieve.experiments.pipeline.files import Store, record_writer
from polysieve.experiments.pipeline.fingerprint import fingerprint, module_file, reachable_files
from polysieve.experiments.pipeline.jobs import Job
from polysieve.experiments.pipeline.locations import dataset_path
from polysieve.experiments.sampling import generate, reference

HALFSPACE = {"marginal": "gaussian", "concept": "halfspace", "dimension": 3}


def job(*data, name="one", **inputs):
    sizes = {"rows": 200, "test_rows": 300, "reference_rows": 400}
    return Job(name, {"seed": 1, "seeds": 2, "data": data, "normal_scores": False, **sizes}, inputs)


def samples(job):
    return {key: generate.run(job, key) for key in generate.keys(job)}


def test_a_sample_depends_on_its_scenario_and_entry_and_on_no_other():
    alone = samples(job(HALFSPACE))
    among = samples(job(HALFSPACE | {"dimension": [2, 3]}))
    elsewhere = samples(job(HALFSPACE, name="two"))
    assert (len(alone), len(among)) == (2, 4)
    for key, sample in alone.items():
        assert np.array_equal(sample["clean"].X, among[key]["clean"].X)
        assert not np.array_equal(sample["clean"].X, elsewhere[key]["clean"].X)


def test_training_test_and_reference_rows_are_distinct():
    setting = job(HALFSPACE)
    parts = [
        rows
        for key, sample in samples(setting).items()
        for rows in (
            sample["clean"].X,
            sample["truth"].test.X,
            reference.run(setting, key)["reference"],
        )
    ]
    assert len(np.unique(np.vstack(parts), axis=0)) == 2 * 900


def test_two_rules_cut_disjoint_parts_from_one_real_table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("row,label\n" + "".join(f"{n},{n % 2}\n" for n in range(2000)))
    setting = job({"dataset": "magic"}, magic_file=path)
    key, sample = samples(setting).popitem()
    parts = (sample["clean"].X, sample["truth"].test.X, reference.run(setting, key)["reference"])
    assert len({row for part in parts for row in part["row"]}) == 900
    assert dataset_path("magic").is_file()


def test_noise_reaches_the_sample_and_the_test_rows_but_not_the_ideal_ones():
    _, sample = samples(job(HALFSPACE | {"noise": "random", "noise_rate": 0.3})).popitem()
    truth = sample["truth"]
    for rows in (sample["clean"], truth.test):
        assert rows.error(truth.concept) == pytest.approx(0.3, abs=0.1)
    assert truth.ideal_train.error(truth.concept) == truth.ideal_test.error(truth.concept) == 0


def test_a_failed_write_leaves_the_old_file_and_no_draft(tmp_path):
    path = tmp_path / "records.zip"
    with record_writer(path) as add:
        add("a/0", [1])
    with pytest.raises(ZeroDivisionError), record_writer(path) as add:
        add("b/0", [2])
        add("c/0", 1 / 0)
    assert dict(Store(path)) == {"a/0": [1]}
    assert list(tmp_path.iterdir()) == [path]


def test_the_hash_follows_imports_in_functions_and_ignores_comments(tmp_path):
    code = "def f():\n    from polysieve.regression import l1\n    return {}\n"
    texts = [code.format(1), '"""Doc."""\n# Why.\n' + code.format("(1)"), code.format(2)]
    scripts = [tmp_path / f"{number}.py" for number in range(3)]
    for script, text in zip(scripts, texts, strict=True):
        script.write_text(text)
    plain, commented, changed = map(fingerprint, scripts)
    assert plain == commented != changed
    assert module_file("polysieve.regression.interior_point") in reachable_files(scripts[0])
