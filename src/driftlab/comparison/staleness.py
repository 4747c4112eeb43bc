"""The one check of whether a stored run is stale, for `compare` and the replication alike.

A run holds its parameters, a hash of our code and of the protocol, and hashes of the user's files.
"""

import json
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from driftlab._utils.errors import UserError
from driftlab._utils.fingerprint import fingerprint, short_hash
from driftlab._utils.importing import import_paths, is_import_path, source_hash
from driftlab.evaluation.result import Result
from driftlab.learners.registry import import_path
from driftlab.model.spec import LearnerSpec


def code_hash(
    learner: str, values: Iterable[Any], protocol: Mapping[str, Any], *modules: str
) -> str:
    """`values` are the parameters' values, and `modules` what else of ours the job runs."""
    entry = [] if is_import_path(learner) else [import_path(learner)]
    ours = fingerprint("driftlab.comparison.job", *modules, *(e.split(":")[0] for e in entry))
    theirs = map(source_hash, import_paths([learner, *values]))
    return short_hash(ours, *entry, *theirs, _as_json(protocol))


def stamp(result: Result, stream: str, method: str, spec: LearnerSpec, code: str) -> Result:
    """Add what `is_current` reads. An import path names only the first of the user's modules."""
    arguments, tables = spec.arguments(), dict(result.tables)
    if import_paths([spec.name, *arguments.values()]):
        files = sorted(_imported_files())
        tables["sources"] = {"file": np.array(files), "hash": np.array([*map(_hash, files)])}
    named = replace(result, stream=stream, method=method, learner=spec.name, code=code)
    return replace(named, parameters=arguments, tables=tables)


def is_current(path: Path, spec: LearnerSpec, code: str) -> bool:
    with suppress(UserError, OSError):
        result = Result.load(path)
        sources = result.tables.get("sources", {})
        return (
            "failure" not in result.tables
            and (result.code, result.learner) == (code, spec.name)
            and _as_json(result.parameters) == _as_json(spec.arguments())
            and [*map(_hash, sources.get("file", ()))] == [*sources.get("hash", ())]
        )
    return False


def _imported_files() -> Iterable[str]:
    """An installed package is known by its first file, and other code by every file."""
    for name, module in list(sys.modules.items()):
        package, file = name.partition(".")[0], getattr(module, "__file__", None)
        is_theirs = package not in sys.stdlib_module_names | {"driftlab", "__main__"}
        if is_theirs and isinstance(file, str) and (name == package or "site-packages" not in file):
            yield str(Path(file).absolute())


@cache
def _hash(file: str) -> str:
    return sha256(Path(file).read_bytes()).hexdigest()[:16] if Path(file).is_file() else ""


def _as_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=repr)
