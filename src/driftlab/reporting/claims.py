"""From data/claims.yaml and the tables of a run to a verdict on each claim."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd
import yaml
from pydantic import TypeAdapter

from driftlab import folders
from driftlab.reporting.automata import BASES, STRATEGIES
from driftlab.reporting.results import published
from driftlab.reporting.tables import NOT_RUN
from driftlab.reporting.verdicts import ClaimTest
from driftlab.streams.sources.catalogue import catalogue

REPRODUCED, DIFFERS = "reproduced", "differs"
VERDICTS = (REPRODUCED, DIFFERS, NOT_RUN)
PAPERS = {"syncstream": "SyncStream", "ca": "Cellular automata"}

Claim = dict[str, Any]


def judge(tables: Mapping[str, pd.DataFrame], methods: Mapping[str, Any]) -> pd.DataFrame:
    """`tables` are the results by target, and `methods` is that part of the config."""
    stated = yaml.safe_load((folders.PROJECT / "data" / "claims.yaml").read_bytes())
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
        needed = set(_listed(claim.get("rows", {}).get("method", [])))
        judgeable = claim["table"] in tables and needed <= eligible
        finding = test.apply(_rows(tables[claim["table"]], claim)) if judgeable else None
        verdicts.append(
            {
                "id": claim["id"],
                "paper": PAPERS[claim["id"].split("-")[0]],
                "claim": claim["claim"],
                "published": f"{test.value:g}" if test.kind == "near" else "stated in words",
                "measured": finding.measured if finding else NOT_RUN,
                "verdict": (REPRODUCED if finding.holds else DIFFERS) if finding else NOT_RUN,
                "section": claim["section"],
                "target": claim["table"],
                "timed": claim.get("timed", False),
            }
        )
    return pd.DataFrame(verdicts)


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
        yield _filled(family, case | names)


def _filled(value: Any, fields: Mapping[str, Any]) -> Any:
    if isinstance(value, dict):
        return {key: _filled(item, fields) for key, item in value.items()}
    return value.format_map(fields) if isinstance(value, str) else value


def _listed(value: Any) -> list[str]:
    return list(map(str, value if isinstance(value, list) else [value]))


def _rows(table: pd.DataFrame, claim: Claim) -> pd.DataFrame:
    for column, wanted in claim.get("rows", {}).items():
        table = table[table[column].astype(str).str.removesuffix(".0").isin(_listed(wanted))]
    return table[table.noise > 0] if claim.get("noisy") else table
