"""Fill in a review file from the example's true labels: python examples/answer_review.py FILE

With your own data, you do this step in a spreadsheet.
"""

import sys
from pathlib import Path

import pandas as pd

truth = pd.read_csv(Path(__file__).with_name("reference_labels.csv"), index_col="reference_row")
review = pd.read_csv(sys.argv[1], keep_default_na=False)
review["income"] = review["reference_row"].map(truth["income"])
review.to_csv(sys.argv[1], index=False)
