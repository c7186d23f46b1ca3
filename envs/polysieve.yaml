# The jobs' environment under `--sdm conda`. polysieve itself comes from the workflow's own files.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - cleanlab>=2.7
  - cvxpy>=1.6
  - jinja2
  - latex2mathml
  - mpmath
  - numpy>=2.2
  - openpyxl
  - pandas>=2.2.2
  - pyarrow>=21
  - rich
  - scikit-learn>=1.6
  - scipy>=1.15
  - seaborn>=0.13
  - threadpoolctl
