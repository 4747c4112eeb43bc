"""Synthetic streams by recipe, and the catalogue's further streams."""

import json

import numpy as np
import pytest

from benchmarks import peer
from driftlab import evaluate
from driftlab._utils.errors import UserError
from driftlab.replication.experiments.config import data_sets
from driftlab.streams.generators import moa_recipes, registry
from driftlab.streams.generators.writing import write_stream
from driftlab.streams.loading import open_stream
from moa.recordings import GENERATED_ROWS, RECIPES


def table(recipe, rows=GENERATED_ROWS):
    blocks = registry.parse_recipe(f"{recipe},rows={rows}").generate()[1]
    return np.vstack([np.column_stack(block) for block in blocks])


def assert_same(recipe, found, expected):
    """Java's logarithm, behind the Gaussians of rbf, differs from the C library's in a last bit."""
    tolerance = 1e-12 * recipe.startswith("rbf")
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance, err_msg=recipe)


def test_the_rows_are_moas(java):
    tables = peer.generated(list(RECIPES.values()), GENERATED_ROWS)
    for recipe, expected in zip(RECIPES, tables, strict=True):
        assert_same(recipe, table(recipe), expected)


def test_the_rows_are_those_recorded_from_moa_whatever_the_blocks(recorded, monkeypatch):
    monkeypatch.setattr(moa_recipes, "_BLOCK_CELLS", 333)
    for recipe in RECIPES:
        assert_same(recipe, table(recipe)[-5:], recorded[f"recipe/{recipe}"])


def test_changes_are_where_they_are_said_to_be():
    recipe = "sea,noise=0,changes=[1000,2000],concepts=[3,4,3]"
    rows = table(recipe, 3000)
    between = np.flatnonzero(abs(rows[:, 0] + rows[:, 1] - 8.25) < 1.25)
    under_the_fourth = between[rows[between, 3] == 0]
    assert 997 < under_the_fourth.min() < 1020 and 1980 < under_the_fourth.max() < 2002
    with open_stream(f"{recipe},rows=3000") as stream:
        assert stream.changes == (1000, 2000)
    with open_stream("mixed,rows=100") as stream:
        assert stream.changes == (34, 67)


@pytest.mark.parametrize("suffix", ["csv", "arff", "parquet"])
@pytest.mark.parametrize("name", [name for name in registry.RECIPES if name != "injected"])
def test_a_written_file_holds_the_recipes_rows(name, suffix, tmp_path):
    def cells(stream):
        named = zip(stream.features.T, stream.schema.features, strict=True)
        columns = [np.array(f.values)[c.astype(int)] if f.values else c for c, f in named]
        return [*(c.tolist() for c in columns), [stream.schema.classes[n] for n in stream.labels]]

    write_stream(registry.parse_recipe(f"{name},rows=200"), file := tmp_path / f"s.{suffix}")
    with open_stream(f"{name},rows=200") as made, open_stream(str(file)) as read:
        assert cells(read) == cells(made)


def test_noise_flips_labels_and_leaves_moas_rows():
    clean, noisy = table("sine,changes=700"), table("sine,changes=700,noise=0.2")
    np.testing.assert_array_equal(clean[:, :-1], noisy[:, :-1])
    assert 0.17 < np.mean(clean[:, -1] != noisy[:, -1]) < 0.23


def test_a_recipe_stands_for_a_stream(driftlab):
    recipe = "agrawal,rows=500,changes=200"
    assert "after row 200" in driftlab("generate", recipe, "--out", "s.arff").stdout
    made = json.loads(driftlab("evaluate", recipe, "--learner", "majority", "--json").stdout)
    assert made["changes"] == [200]
    assert made["accuracy"] == evaluate(recipe, "majority", drop="car").scores["accuracy"]
    assert json.loads(driftlab("inspect", recipe, "--json").stdout)["rows"] == 500
    assert "must end in" in driftlab("generate", recipe, "--out", "s.txt").stderr


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ("see", "did you mean 'sea'"),
        ("sea,row=5", "did you mean 'rows'"),
        ("sea,rows=0", "rows=0"),
        ("sea,noise=10", "noise=10"),
        ("sea,noise=0.125", "whole percents"),
        ("sea,concepts=5", "from 1 to 4"),
        ("led,concepts=8", "from 0 to 7"),
        ("sea,changes=[9,5]", "ascend"),
        ("sea,rows=10,changes=50", "ascend"),
        ("sea,changes=5,concepts=1", "need 2 concepts"),
    ],
)
def test_a_wrong_recipe_is_refused(recipe, cause):
    with pytest.raises(UserError, match=cause):
        registry.parse_recipe(recipe)


@pytest.mark.parametrize("name", ["sea", "weather"])
def test_a_stream_of_ones_own_keeps_its_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text("1,x\n2,y\n")
    assert evaluate(name, "majority").scores["rows"] == 2
    assert name not in data_sets({"files": {name: {}}, "generated": {}})


@pytest.mark.parametrize(
    ("name", "shape"),
    {
        "weather": (18_159, 8, 2),
        "outdoor": (4000, 21, 40),
        "powersupply": (29_928, 2, 24),
        "usenet1": (1500, 99, 2),
        "insects": (5325, 49, 5),
        "keystroke": (1600, 10, 4),
    }.items(),
)
def test_the_further_real_streams(real_stream, name, shape):
    stream = real_stream(name)
    assert (*stream.features.shape, len(stream.schema.classes)) == shape
