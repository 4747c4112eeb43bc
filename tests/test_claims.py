"""The verdicts, starting from the tables of the committed snapshot."""

import pandas as pd
import pytest
import yaml

from driftlab.reporting.claims import judge
from driftlab.reporting.results import published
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


SPAM, WINDOW = "stream == 'Spam' and method == ", "strategy == 'Windowing'"


@pytest.mark.parametrize(
    ("claim", "table", "rows", "column", "for_it", "against_it"),
    [
        (
            "syncstream-accuracy-spam-hat",
            "syncstream_table1",
            SPAM + "'hat'",
            "accuracy_measured",
            0.9171,
            0.9172,
        ),
        (
            "syncstream-accuracy-spam-hat",
            "syncstream_table1",
            SPAM + "'hat'",
            "accuracy_measured",
            0.8971,
            0.8970,
        ),
        (
            "syncstream-leads-spam",
            "syncstream_table1",
            SPAM + "'pasc'",
            "accuracy_common_rows",
            0.5,
            1,
        ),
        (
            "syncstream-faster-spam",
            "syncstream_table1",
            SPAM + "'iblstreams'",
            "seconds_measured",
            1e3,
            0,
        ),
        (
            "syncstream-tree-fastest-spam",
            "syncstream_table1",
            SPAM + "'hat'",
            "seconds_measured",
            0,
            1e3,
        ),
        (
            "syncstream-gradual-angles",
            "syncstream_fig7",
            "drift == 'gradual'",
            "largest_angle",
            9.9,
            10.1,
        ),
        ("syncstream-gradual-prototypes", "syncstream_fig5", "row > 0", "right", 0.9, 0.89),
        ("syncstream-maxp", "syncstream_fig13", "size > 0", "accuracy", 0.9, [0.9, 0.92] * 6),
        (
            "syncstream-chunk-concepts",
            "syncstream_fig14",
            "size > 0",
            "alarms",
            range(12, 0, -1),
            5,
        ),
        (
            "ca-accurate-windowing",
            "ca_table1",
            WINDOW,
            "acc_ca_minus_this",
            [50] * 9 + [0] * 3,
            [50] * 8 + [0] * 4,
        ),
        ("ca-relearns-windowing", "ca_table1", WINDOW, "fits_ca_minus_this", -500, -0.01),
    ],
)
def test_a_changed_result_flips_its_verdict(
    tables, methods, claim, table, rows, column, for_it, against_it
):
    for value, verdict in ((for_it, "reproduced"), (against_it, "differs"), ("not run", "not run")):
        tables[table].loc[tables[table].query(rows).index, column] = value
        assert verdicts(tables, methods)[claim] == verdict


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
