"""From data/claims.yaml and the tables of a run to a verdict on each claim."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd
import yaml
from pydantic import TypeAdapter

from driftlab import folders
from driftlab.reporting.automata import BASES, STRATEGIES
from driftlab.reporting.results import published
from driftlab.reporting.tables import NOT_RUN
from driftlab.reporting.verdicts import REPRODUCED, UNJUDGED, ClaimTest
from driftlab.streams.sources.catalogue import catalogue

PAPERS = {"syncstream": "SyncStream", "ca": "Cellular automata"}

KINDS = {
    "accuracy": "Published accuracies",
    "score": "Published precision, recall and F1",
    "statement": "Statements",
    "time": "Statements on time, about our implementations",
}

READINGS = "ca_readings"
_READING = ["reading", "label", "exploratory"]

Claim = dict[str, Any]


def judge(tables: Mapping[str, pd.DataFrame], methods: Mapping[str, Any]) -> pd.DataFrame:
    """`tables` are the results by target, and `methods` is that part of the config."""
    stated = _stated()
    readings = by_reading(tables[READINGS]) if READINGS in tables else None
    eligible = {
        method
        for method, fixed in stated["judged_on"].items()
        if method in methods
        and methods[method]["learner"] == method.removesuffix("-pca").removesuffix("-stat")
        and {key: str(v) for key, v in methods[method].get("parameters", {}).items()} == fixed
    }
    verdicts = []
    for claim in (each for family in stated["claims"] for each in _expand(family, methods)):
        test = TypeAdapter(ClaimTest).validate_python(claim["test"])
        needed = {*_listed(claim.get("rows", {}).get("method", [])), *claim.get("needs", ())}
        names, finding = _listed(claim["table"]), UNJUDGED
        if tables.keys() >= set(names) and needed <= eligible:
            rows = pd.concat([_rows(tables[name], claim) for name in names], ignore_index=True)
            finding = test.apply(rows)
        kind = (
            "calibrated" if claim["id"] in stated["calibrated"] else claim.get("kind", "statement")
        )
        spread = ""
        if readings is not None and finding != UNJUDGED:
            spread = _spread(readings[readings.id == claim["id"]])
        verdicts.append(
            {
                "id": claim["id"],
                "paper": PAPERS[claim["id"].split("-")[0]],
                "claim": claim["claim"],
                "published": f"{test.value:g}" if test.kind == "near" else "stated in words",
                "measured": finding.measured,
                "verdict": finding.verdict,
                "section": claim["section"],
                "target": names[-1],
                "timed": kind == "time",
                "kind": kind,
                "readings": spread,
                "headline": claim.get("headline"),
                "case": claim.get("case"),
            }
        )
    return pd.DataFrame(verdicts)


def by_reading(table: pd.DataFrame) -> pd.DataFrame:
    """The verdict on each statement under each reading, from the table of ca_readings."""
    verdicts = []
    for claim in (each for family in _stated()["claims"] for each in _expand(family, {})):
        if "readings" in claim:
            test = TypeAdapter(ClaimTest).validate_python(claim["test"])
            test = replace(test, column="difference", value=0)
            rows = _rows(table, {"rows": claim["readings"]})
            verdicts += [
                {"id": claim["id"], "claim": claim["claim"], "label": label}
                | {"exploratory": exploratory, **vars(test.apply(own))}
                for (_, label, exploratory), own in rows.groupby(_READING, sort=False)
            ]
    return pd.DataFrame(verdicts, columns=["id", "claim", *_READING[1:], "verdict", "measured"])


def _spread(verdicts: pd.DataFrame) -> str:
    """Whether a statement holds under all, some or none of the readings that were run."""
    verdicts = verdicts[verdicts.verdict != NOT_RUN]
    holding = verdicts[verdicts.verdict == REPRODUCED]
    if len(holding) in (0, len(verdicts)):
        return f"{'all' if len(holding) else 'none of'} {len(verdicts)}" if len(verdicts) else ""
    only = ", exploratory only" if holding.exploratory.all() else ""
    return f"some: {len(holding)} of {len(verdicts)}{only}"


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


def _rows(table: pd.DataFrame, claim: Claim) -> pd.DataFrame:
    for column, wanted in claim.get("rows", {}).items():
        table = table[table[column].astype(str).str.removesuffix(".0").isin(_listed(wanted))]
    return table[table.noise > 0] if claim.get("noisy") else table
