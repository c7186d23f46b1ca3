import numpy as np
import pandas as pd

from polysieve.experiments.pipeline import costs


def test_only_equal_tables_share_a_result_and_old_ones_are_forgotten():
    calls = []

    @costs.remembered(2)
    def total(table):
        calls.append(float(np.sum(np.asarray(table))))
        return calls[-1]

    X = np.ones((3, 2))
    assert [total(X), total(X.copy())] == [6, 6]
    X[0, 0] = 2
    assert [total(X), total(pd.DataFrame(2 * X)), total(np.ones((3, 2)))] == [7, 14, 6]
    assert calls == [6, 7, 14, 6]


def test_remembered_work_is_timed_as_if_it_were_done_again(monkeypatch):
    spent = []
    monkeypatch.setattr(costs.time, "process_time", lambda: sum(spent))
    monkeypatch.setattr(costs, "_spared_seconds", 0.0)
    prepare = costs.remembered(1)(lambda: spent.append(5))
    solve = costs.remembered(1)(lambda case: (prepare(), spent.append(2)))
    assert [costs.timed(solve, case)[1] for case in "abb"] == [7, 7, 7]
    assert spent == [5, 2, 2]
