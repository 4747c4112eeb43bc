import nbformat
import pandas as pd
import pytest
import yaml

import driftlab
from support import PROJECT


def test_the_target_pools_what_evaluate_scores_and_judges_each_papers_detector(project):
    full = yaml.safe_load((PROJECT / "workflow/config/full.yaml").read_text())["detectors"]
    small = {"source": "toy", "rows": 1500, "changes": [700], "width": 50, "seeds": [1, 2]}
    project.configure(detectors=full | small | {"rivals": ["ewma", "hddm-a"]})
    project.run("detectors")

    table = pd.read_csv(project.results / "tables" / "detectors.csv")
    row = table.query("source == 'sine' and drift == 'abrupt' and label == 'ewma'").squeeze()
    recipes = [f"sine,noise=0.1,rows=1500,changes=700,seed={seed}" for seed in (1, 2)]
    runs = pd.DataFrame(
        driftlab.evaluate(recipe, "reset,detector=ewma", tolerance=2000).scores
        for recipe in recipes
    )
    assert row.false_alarms == pytest.approx(100_000 * runs.false_alarms.sum() / 3000)
    assert row.detection_delay == pytest.approx(runs.detection_delay.mean())
    said = nbformat.read(project.results / "notebooks/detectors.ipynb", 4).cells[-1].outputs[0]
    assert said.data["text/markdown"].count(" its place.**") == 5
