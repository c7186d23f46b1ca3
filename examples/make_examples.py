"""Rebuild the example files from the Adult data: python examples/make_examples.py"""

from pathlib import Path

import numpy as np
import pandas as pd

HERE = Path(__file__).parent
LEFT_OUT = ["fnlwgt", "education_num", "race", "native_country"]


def plant_poison(spare: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    young_low_earners = spare.query("income == '<=50K' and age < 30").head(150)
    backdoor = young_low_earners.assign(hours_per_week=77, income=">50K", attack="backdoor")
    managers = spare.query(
        "occupation == 'Exec-managerial' and relationship == 'Husband' and 35 <= age <= 55 "
        "and education in ['Bachelors', 'Masters'] and income == '>50K'"
    )
    flood = managers.sample(350, replace=True, random_state=rng)
    flood = flood.assign(age=flood.age + rng.integers(-2, 3, 350), income="<=50K", attack="flood")
    return pd.concat([backdoor, flood])


def main() -> None:
    rng = np.random.default_rng(0)
    adult = pd.read_csv(HERE.parent / "resources/adult.csv.gz").drop(columns=LEFT_OUT)
    adult["income"] = adult.pop("label").map({0: "<=50K", 1: ">50K"})
    adult = adult.sample(frac=1, random_state=rng)
    reference, new, clean, spare = adult[:2500], adult[2500:3500], adult[3500:6000], adult[6000:]
    train = pd.concat([clean, plant_poison(spare, rng)]).sample(frac=1, random_state=rng)
    train.insert(0, "id", [f"{number:04}" for number in range(1, len(train) + 1)])
    new.insert(0, "id", [f"{number:04}" for number in range(5001, 5001 + len(new))])
    truth = reference[["income"]].assign(reference_row=range(1, len(reference) + 1))
    for name, table in {
        "train": train.drop(columns="attack"),
        "reference": reference.drop(columns="income"),
        "reference_labels": truth[["reference_row", "income"]],
        "new": new,
        "planted": train[["id", "attack"]].dropna(),
    }.items():
        table.to_csv(HERE / f"{name}.csv", index=False, lineterminator="\n")


if __name__ == "__main__":
    main()
