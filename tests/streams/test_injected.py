from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.generators.writing import write_stream
from driftlab.streams.loading import open_stream

RECIPE = "injected,source=own/shop.csv,target=paid"


@pytest.fixture(autouse=True)
def shop(tmp_path, monkeypatch):
    """Sorted by price, so it drifts until it is shuffled. No two prices are the same."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    price = np.sort(random.normal(50, 10, 2000))
    paid = np.select([price < 35, price < 52], ["never", "on time"], "it's late")
    town = random.choice(["St John's", "a, b", "back\\slash"], 2000)
    frame = pd.DataFrame({"paid": paid, "net price": price, "town": town})
    (tmp_path / "own").mkdir()
    frame.to_csv("own/shop.csv", index=False)
    return frame.set_index("net price")


def rows_of(recipe):
    write_stream(parse_recipe(recipe), out := Path("out.csv"))
    return pd.read_csv(out, float_precision="round_trip")


def test_the_two_commonest_labels_are_swapped_in_every_second_concept(shop):
    rows = rows_of(f"{RECIPE},changes=[500,1200]")
    original = shop.paid[rows["net price"]].to_numpy()
    is_second = (rows.index >= 500) & (rows.index < 1200)
    np.testing.assert_array_equal(rows["class"] != original, is_second & (original != "never"))
    assert sorted(rows["net price"]) == sorted(shop.index) != list(rows["net price"])


def test_only_the_named_features_are_shifted():
    plain = rows_of(f"{RECIPE},changes=[]")
    numeric = rows_of(f"{RECIPE},change=features,shift=2")
    moved = (numeric["net price"] - plain["net price"]) / plain["net price"].std(ddof=0)
    np.testing.assert_allclose(moved, np.repeat([0, 2], 1000))
    nominal = rows_of(f"{RECIPE},change=features,columns=[town]")
    assert (nominal != plain).sum().to_dict() == {"net price": 0, "town": 1000, "class": 0}


def test_a_gradual_change_mixes_the_concepts_around_its_row():
    plain, gradual = (rows_of(f"{RECIPE},{how}") for how in ("changes=[]", "width=400"))
    shares = (plain["class"] != gradual["class"]).groupby(plain.index // 400).mean()
    assert shares[0] < 0.02 < shares[1] < 0.3 < shares[2] < 0.7 < shares[3]


def test_its_alarms_are_scored_under_any_reading_option():
    plain = api.evaluate(RECIPE, "reset", tolerance=100)
    other = api.evaluate("injected,source=own/shop.csv", "reset", target="paid", missing="zz")
    assert plain.changes == other.changes == [1000]
    assert plain.predictions == other.predictions
    assert plain.scores["detection_recall"] == 1


def test_it_is_never_shown_under_its_sources_name():
    recipe = "injected,source=own/shop.csv"
    assert api.compare(recipe, "majority", target="paid").table.index.tolist() == [recipe]


def test_the_source_is_not_overwritten(driftlab):
    assert "would overwrite" in driftlab("generate", RECIPE, "--out", "own/shop.csv").stderr


@pytest.mark.parametrize(
    ("parameters", "cause"),
    [
        ("rows=5000", "has 2,000 labelled rows"),
        ("changes=2500", "must ascend"),
        ("change=features,columns=twon", "did you mean 'town'"),
        ("change=features,shift=0", "changes no value"),
        ("shift=2", "change=features"),
        ("source=nowhere.csv", "neither a file"),
    ],
)
def test_a_mistake_is_explained(parameters, cause):
    with pytest.raises(ValueError, match=cause), open_stream(f"{RECIPE},{parameters}"):
        pass
