# The versions of requirements.txt, for conda users: conda env create -f environment.yml
name: driftlab
channels:
  - conda-forge
dependencies:
  - python=3.11
  - chardet=7.4.3
  - ipykernel=7.4.0
  - jupyterlab=4.6.4
  - jupytext=1.19.1
  - matplotlib-base=3.11.2
  - numba=0.68.0
  - numpy=2.4.6
  - pandas=3.0.6
  - papermill=2.7.0
  - platformdirs=4.13.0
  - pyarrow=25.0.0
  - pydantic=2.14.1
  - pytest=9.1.1
  - pytest-xdist=3.8.0
  - pyyaml=6.0.3
  - requests=2.34.2
  - scikit-learn=1.9.1
  - scipy=1.17.1
  - seaborn-base=0.13.2
  - threadpoolctl=3.7.0
  - tqdm=4.70.1
  - typer=0.27.3
  - pip
  - pip:
      # conda-forge lacks these versions.
      - filelock==4.7.0
      - python-calamine==0.11.0
      - snakemake==9.27.2
      - -e .
