import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp

from driftlab import drift


def shop(rows=6000, seed=0):
    random = np.random.default_rng(seed)
    columns = {
        "at": pd.date_range("2024-01-01 09:00", periods=rows, freq="15min"),
        "price": random.lognormal(size=rows),
        "items": random.poisson(0.3, rows),
        "town": random.choice(["ash", "elm", "oak"], rows),
        "clerk": [f"c{n}" for n in random.integers(300, size=rows)],
    }
    return pd.DataFrame(columns | {"paid": np.where(random.random(rows) < 0.1, "no", "yes")})


def found(result):
    return set(zip(result.findings.period, result.findings.column, strict=True))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("every", [None, 50, 3000])
def test_without_drift_nothing_stands_out(seed, every):
    result = drift(shop(seed=seed), every=every, drop="at")
    assert result.findings.empty
    assert "Nothing stands out" in str(result)


@pytest.mark.parametrize("share", [0.3, 0.7, 0.95])
def test_gaps_are_not_taken_for_drift_and_do_not_hide_it(share):
    for seed in range(5):
        frame = shop(seed=seed).drop(columns="at")
        frame.loc[np.random.default_rng(seed).random(6000) < share, "price"] = None
        assert drift(frame).findings.empty
    frame.loc[3000:, "price"] += 5
    assert found(drift(frame, every=1500)) == {(3000, "price")}


def test_the_shifts_are_scipys_distance_and_the_total_variation():
    frame = shop(2000).drop(columns="at")
    table = drift(frame, every=1000).table
    shifts = table[table["class"].isna()].set_index("column")["shift"]
    early, late = frame[:1000], frame[1000:]
    assert shifts.price == pytest.approx(ks_2samp(early.price, late.price).statistic, abs=0.01)
    assert shifts["items"] == pytest.approx(ks_2samp(early["items"], late["items"]).statistic)
    for name in ("town", "paid"):
        difference = early[name].value_counts() - late[name].value_counts()
        assert shifts[name] == pytest.approx(difference.abs().sum() / 2000)


def test_each_change_is_named_once_and_the_larger_first():
    frame = shop().drop(columns="at")
    frame.loc[2000:, "price"] *= 2
    frame.loc[4000:, "town"] = "ash"
    frame.loc[5000:5500, "paid"] = "no"
    result = drift(frame, every=1000)
    assert found(result) == {(2000, "price"), (4000, "town"), (5000, "paid")}
    assert result.findings.column.tolist() == ["town", "paid", "price"]
    assert result.findings["class"].isna().all()


def test_swapped_labels_show_only_within_the_classes():
    table = drift("sine,rows=8000,changes=4000").table
    standing = table[table.stands_out]
    assert set(standing.column) == {"x1", "x2"}
    assert standing["class"].notna().all()


def test_periods_of_time_begin_at_midnight():
    frame = shop()
    frame.loc[frame["at"] >= "2024-01-29", "price"] += 3
    result = drift(frame, time="at", every=pd.Timedelta(days=7))
    assert found(result) == {(pd.Timestamp("2024-01-29"), "price")}


def test_the_command_writes_the_table_and_the_heat_map(driftlab, tmp_path):
    frame = shop().rename(columns={"price": "=$1_$"})
    frame.loc[3000:, "=$1_$"] += 3
    frame.to_csv(file := tmp_path / "shop.csv", index=False)
    words = ["drift", file, "--time", "at", "--every", "1000", "--out", tmp_path / "new"]
    printed = json.loads(driftlab(*words, "--json").stdout)
    assert [(row["period"][:16], row["column"]) for row in printed["findings"]] == [
        ("2024-02-01T15:00", "=$1_$")
    ]
    table = pd.read_csv(tmp_path / "new" / "drift.csv")
    assert (len(table), table.column[0]) == (len(printed["table"]), "'=$1_$")
    assert (tmp_path / "new" / "drift.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"every": "1d"}, "needs the rows' times"),
        ({"every": 20}, "too short"),
        ({"every": 0}, "longer than 0"),
        ({"every": 2}, "make 3,000"),
        ({"every": "90d", "time": "at"}, "make 1;"),
    ],
)
def test_a_bad_period_is_explained(options, cause):
    with pytest.raises(ValueError, match=cause):
        drift(shop(), drop=None if "time" in options else "at", **options)
