"""From data/claims.yaml and the tables of a run to a verdict on each claim."""

from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import pandas as pd
import yaml
from pydantic import TypeAdapter

from driftlab._utils import folders
from driftlab.plotting.tables import NOT_RUN
from driftlab.replication.reporting.automata import BASES, STRATEGIES
from driftlab.replication.reporting.results import published
from driftlab.replication.reporting.verdicts import (
    DIFFERS,
    NO_TEST,
    REPRODUCED,
    UNJUDGED,
    ClaimTest,
    Finding,
)
from driftlab.streams.sources.catalogue import catalogue

PAPERS = {"syncstream": "SyncStream", "ca": "Cellular automata"}

KINDS = {
    "accuracy": "Published accuracies",
    "score": "Published precision, recall and F1",
    "statement": "Statements",
    "time": "Statements on time, about our implementations",
}

_TEST = TypeAdapter(ClaimTest)

Claim = dict[str, Any]
Tables = Mapping[str, pd.DataFrame]  # by target


def judge(tables: Tables, methods: Mapping[str, Any]) -> pd.DataFrame:
    """A row for each claim. `methods` is that part of the config."""
    eligible = {
        method
        for method, fixed in _stated()["judged_on"].items()
        if method in methods
        and methods[method]["learner"] == method.removesuffix("-pca").removesuffix("-stat")
        and {key: str(v) for key, v in methods[method].get("parameters", {}).items()} == fixed
    }
    sampled = tables.get("ca_readings", pd.DataFrame(columns=["id", "share"])).dropna(
        subset="share"
    )
    shares = sampled.set_index("id").to_dict("index")
    verdicts = []
    for claim in _claims(methods):
        needed = {*_listed(claim.get("rows", {}).get("method", [])), *claim.get("needs", ())}
        kind, sample = claim.get("kind", "statement"), shares.get(claim["id"])
        verdicts.append(
            {"id": claim["id"], "paper": PAPERS[claim["id"].split("-")[0]], "claim": claim["claim"]}
            | _verdict(claim, tables if needed <= eligible else {})
            | {
                "section": claim["section"],
                "target": _listed(claim["table"])[-1],
                "timed": kind == "time",
                "kind": kind,
                "readings": f"{sample['holding']:.0f} of {sample['judged']:.0f}" if sample else "",
                "share": sample["share"] if sample else None,
                "headline": claim.get("headline"),
                "case": claim.get("case"),
            }
        )
    return pd.DataFrame(verdicts)


def judge_automaton(tables: Tables) -> pd.DataFrame:
    """The verdicts on those of the automaton's statements that these tables of one reading have."""
    rows = (
        {"id": claim["id"], "claim": claim["claim"]} | _verdict(claim, tables)
        for claim in _automaton_statements()
    )
    found = pd.DataFrame(rows)
    return found.loc[found.verdict != NOT_RUN, ["id", "claim", "measured", "verdict"]]


def judge_sample(tables: Tables) -> pd.DataFrame:
    """For each statement on the automaton and each reading, the `lead` and whether it `holds`."""
    return pd.concat(
        _test(claim)
        .by_reading(_rows(claim, tables))
        .reset_index()
        .assign(id=claim["id"], claim=claim["claim"], short=claim["short"])
        for claim in _automaton_statements()
    )


def _verdict(claim: Claim, tables: Tables) -> dict[str, str]:
    """A test counts only if the paper's own numbers pass it, and a control does not."""
    test, finding = _test(claim), _finding(claim, tables)
    paper, control = (
        _finding(_changed(claim, claim[key]), tables) if key in claim else UNJUDGED
        for key in ("published", "control")
    )
    verdict, note = finding.verdict, claim.get("note", "")
    if finding == UNJUDGED:
        note = ""
    elif claim.get("no_test"):
        verdict, note = NO_TEST, claim["no_test"]
    elif paper.verdict not in (REPRODUCED, NOT_RUN):
        verdict, note = NO_TEST, f"The paper's own Table 1 does not pass it: {paper.measured}."
    elif control.verdict == REPRODUCED and verdict != DIFFERS:
        verdict, note = NO_TEST, f"The control passes it too: {claim['control']['name']}."
    in_words = f"{test.value:g}" if test.kind == "near" else "stated in words"
    return {
        "published": in_words if paper == UNJUDGED else paper.measured,
        "measured": finding.measured,
        "verdict": verdict,
        "note": note,
        "published_verdict": paper.verdict if "published" in claim else "",
        "control": claim.get("control", {}).get("name", ""),
        "control_verdict": control.verdict if "control" in claim else "",
    }


def _finding(claim: Claim, tables: Tables) -> Finding:
    if not tables.keys() >= set(_listed(claim["table"])):
        return UNJUDGED
    return _test(claim).apply(_rows(claim, tables))


def _test(claim: Claim) -> ClaimTest:
    return _TEST.validate_python(claim["test"])


def _changed(claim: Claim, changes: Claim) -> Claim:
    """The same test on other numbers: of another `table`, `rows`, `column` or `method`."""
    test = claim["test"] | {key: changes[key] for key in ("column", "method") if key in changes}
    rows = claim.get("rows", {}) | changes.get("rows", {})
    return claim | {"table": changes.get("table", claim["table"]), "rows": rows, "test": test}


def _claims(methods: Mapping[str, Any]) -> list[Claim]:
    return [claim for family in _stated()["claims"] for claim in _expand(family, methods)]


@cache
def _automaton_statements() -> list[Claim]:
    return [claim for claim in _claims({}) if claim["id"].startswith("ca-") and "kind" not in claim]


@cache
def _stated() -> dict[str, Any]:
    return yaml.safe_load((folders.PROJECT / "data" / "claims.yaml").read_bytes())


def _expand(family: Claim, methods: Mapping[str, Any]) -> Iterator[Claim]:
    each = family.get("each", [{}])
    for case in published(each).to_dict("records") if isinstance(each, str) else each:
        data_set, method = catalogue().get(case.get("stream", "")), case.get("method", "")
        names = {
            "title": data_set and data_set.title,
            "label": methods.get(method, {}).get("label", method),
            "base_name": BASES.get(case.get("base", "")),
            "cell_kind": "calibrated" if case.get("base") == "dt" else "accuracy",
            "strategy_name": STRATEGIES.get(case.get("strategy", "")),
        }
        if pd.notna(case.get("recall_meant")):
            case["recall"] = case["recall_meant"]
        yield _filled(family, case | names)


def _filled(value: Any, fields: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, fields) for key, item in value.items()}
    if isinstance(value, list):
        return [_filled(item, fields) for item in value]
    return value.format_map(fields) if isinstance(value, str) else value


def _listed(value: Any) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value]))


def _rows(claim: Claim, tables: Tables) -> pd.DataFrame:
    table = pd.concat([tables[name] for name in _listed(claim["table"])], ignore_index=True)
    for column, wanted in claim.get("rows", {}).items():
        table = table[table[column].astype(str).str.removesuffix(".0").isin(_listed(wanted))]
    return table[table.noise > 0] if claim.get("noisy") else table
