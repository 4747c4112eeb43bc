# What the rules run in under --use-conda. The versions are those of environment.yml, which
# cannot serve: Snakemake builds from a copy, beside which `-e .` finds no project.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - chardet=7.4.3
  - ipykernel=7.4.0
  - jupytext=1.19.1
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - papermill=2.7.0
  - platformdirs=4.13.0
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pyyaml=6.0.3
  - requests=2.34.2
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - seaborn-base=0.13.2
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - typer=0.27.3
  - jinja2=3.1.6
  - pip
  - pip:
      # conda-forge lacks these versions.
      - filelock==4.7.0
      - python-calamine==0.11.0
