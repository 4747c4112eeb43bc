"""The verdicts, starting from the tables of the committed snapshot."""

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.metrics import precision_recall_fscore_support

from driftlab.evaluation.statistics import implied_accuracies
from driftlab.reporting.claims import by_reading, judge
from driftlab.reporting.results import published
from driftlab.reporting.verdicts import ClaimTest
from support import PROJECT

SNAPSHOT = PROJECT / "results" / "snapshot"


@pytest.fixture
def tables():
    return {path.stem: pd.read_csv(path).astype(object) for path in SNAPSHOT.glob("tables/*.csv")}


@pytest.fixture
def methods():
    return yaml.safe_load((PROJECT / "workflow/config/full.yaml").read_text())["methods"]


def verdicts(tables, methods):
    return judge(tables, methods).set_index("id").verdict


def test_the_snapshots_verdicts_follow_from_its_tables(tables, methods):
    found = verdicts(tables, methods)
    assert found.to_dict() == pd.read_csv(SNAPSHOT / "claims.csv").set_index("id").verdict.to_dict()
    assert found.index.is_unique
    printed = len(published("syncstream_table1")) + len(published("ca_table1"))
    assert found.index.str.contains("-accuracy-").sum() == printed == 64


def verdict_on(kind, values, margins=None, **test):
    rows = pd.DataFrame({"x": values, "method": list("abcdefghijkl"[: len(values)]), "label": "L"})
    rows = rows if margins is None else rows.assign(x_margin=margins)
    return ClaimTest(kind, "x", **test).apply(rows).verdict


FOR, OPEN, AGAINST = "reproduced", "inconclusive", "differs"
NEAR, MOST = {"value": 0.9071, "tolerance": 0.01}, {"share": 0.75}


@pytest.mark.parametrize(
    ("kind", "values", "margins", "test", "expected"),
    [
        ("near", [0.9171], None, NEAR, FOR),
        ("near", [0.9172], None, NEAR, AGAINST),
        ("near", [0.8970], None, NEAR, AGAINST),
        ("near", [0.9100], 0.02, NEAR, OPEN),
        ("near", [0.9400], 0.02, NEAR, AGAINST),
        ("at_most", [10.07], 0.8, {"value": 10}, OPEN),
        ("at_most", [9.1], 0.8, {"value": 10}, FOR),
        ("at_most", [10.9], 0.8, {"value": 10}, AGAINST),
        ("at_most", [0], 0, {"value": 0}, FOR),
        ("at_least", [1, 0.85], 0.02, {"value": 0.9}, AGAINST),
        ("positive", [0], 0, {}, OPEN),
        ("positive", [5], np.nan, {}, OPEN),  # one seed has no interval
        ("positive", [2] * 9 + [-2] * 3, 1, MOST, FOR),
        ("positive", [2] * 8 + [0] + [-2] * 3, 1, MOST, OPEN),
        ("positive", [2] * 8 + [-2] * 4, 1, MOST, AGAINST),
        ("positive", [0] * 12, 1, MOST, OPEN),
        ("negative", [2, 2, 2, "not run"], 1, {"share": 0.51}, AGAINST),
        ("negative", [2, -2, -2, "not run"], 1, {"share": 0.51}, OPEN),
        ("negative", ["not run"] * 2, 1, {}, "not run"),
        ("fastest", [1, 1.6, 9], None, {"method": "a"}, FOR),
        ("fastest", [1, 1.4, 9], None, {"method": "a"}, OPEN),
        ("fastest", [1.4, 1, 9], None, {"method": "a"}, OPEN),
        ("fastest", [1.6, 1, 9], None, {"method": "a"}, AGAINST),
        ("slows", [1, 1.2, 1.6], None, {}, FOR),
        ("slows", [1, 1.2, 0.9], None, {}, OPEN),
        ("falls", [200, 150, 100], 20, {}, FOR),
        ("falls", [120, 150, 100], 20, {}, OPEN),
        ("falls", [100, 150, 200], 20, {}, AGAINST),
    ],
)
def test_the_rule_by_hand(kind, values, margins, test, expected):
    assert verdict_on(kind, values, margins, **test) == expected


SPAM = "stream == 'Spam' and method == "
GRADUAL = "drift == 'gradual' and preset == "


@pytest.mark.parametrize(
    ("claim", "table", "rows", "column", "for_it", "against_it"),
    [
        ("accuracy-spam-hat", "table1", SPAM + "'hat'", "accuracy_measured", 0.91, 0.92),
        ("recall-spam-iblstreams", "table1", SPAM + "'iblstreams'", "recall_measured", 0.94, 0.37),
        ("leads-spam", "fig9", SPAM + "'pasc'", "behind_syncstream", 0.5, -0.5),
        ("iblstreams-fluctuates-spam", "fig9", SPAM + "'iblstreams'", "less_steady", 1, -1),
        ("faster-spam", "table1", SPAM + "'iblstreams'", "seconds_measured", 1e3, 1e-3),
        ("tree-fastest-spam", "table1", SPAM + "'hat'", "seconds_measured", 1e-3, 1e3),
        ("gradual-angles", "fig7", GRADUAL + "'printed'", "largest_angle", 5, 15),
        ("gradual-quiet-stat-released", "fig7", GRADUAL + "'released'", "false_alarms", 0, 9),
        ("maxp", "fig13", "preset == 'authors'", "below_best", 0, 0.05),
    ],
)
def test_a_changed_result_flips_its_verdict(
    tables, methods, claim, table, rows, column, for_it, against_it
):
    name = f"syncstream_{table}"
    table, tables = tables[name], {name: tables[name]}
    for value, verdict in ((for_it, FOR), (against_it, AGAINST)):
        table.loc[table.query(rows).index, column] = value
        assert verdicts(tables, methods)[f"syncstream-{claim}"] == verdict


@pytest.mark.parametrize("seed", range(10))
def test_macro_precision_and_recall_imply_the_accuracy(seed):
    random = np.random.default_rng(seed)
    labels = random.random(500) < random.uniform(0.2, 0.8)
    predictions = labels ^ (random.random(500) < random.uniform(0.05, 0.4))
    precision, recall, *_ = precision_recall_fscore_support(labels, predictions, average="macro")
    possible = implied_accuracies(precision, recall, np.bincount(labels))
    assert pytest.approx((labels == predictions).mean()) in possible


def test_the_primary_reading_has_one_verdict_in_both_of_its_tables(tables, methods):
    readings = by_reading(tables["ca_readings"]).query("label == 'Primary'").set_index("id").verdict
    assert len(readings) == 14
    assert readings.to_dict() == verdicts(tables, methods)[readings.index].to_dict()


def test_a_statement_holds_under_all_some_or_none_of_the_readings(tables, methods):
    table = tables["ca_readings"]
    own = (table.streams == "chain") & (table.measure == "noisy")
    found = []
    for holding in (own, own & table.exploratory, own & False):
        table.loc[own, "difference"], table.loc[holding, "difference"] = -50, 50
        found.append(judge(tables, methods).set_index("id").readings["ca-robust-car-windowing"])
    assert found == ["all 11", "some: 7 of 11, exploratory only", "none of 11"]


def test_windowing_follows_the_papers_column_under_the_primary_reading(tables):
    column = tables["ca_table1"].query("base == 'C4.5' and strategy == 'Windowing' and k > 0")
    assert column.acc_measured.iloc[0] - column.acc_measured.iloc[-1] >= 15
    assert column.fits_measured.is_monotonic_increasing
    assert column.ct_measured.is_monotonic_increasing


def test_a_claim_is_not_judged_on_another_preset(tables, methods):
    methods["syncstream-pca"]["parameters"]["preset"] = "adaptive"
    found = verdicts(tables, methods)
    assert found["syncstream-accuracy-electricity-syncstream-pca"] == "not run"
    assert found["syncstream-leads-electricity"] == "not run"
    assert found["syncstream-accuracy-electricity-hat"] == "reproduced"


def test_the_snapshots_page_needs_no_network_and_its_links_lead_somewhere():
    page = (SNAPSHOT / "report.html").read_text()
    assert page.count("src=") == page.count('src="data:image/png') > 10
    links = [part.split('"')[0] for part in page.split('href="')[1:]]
    assert links
    assert all((SNAPSHOT / link).is_file() for link in links)
