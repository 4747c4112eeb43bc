"""The file of a saved learner. docs/python.md describes it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from driftlab._utils.errors import UserError
from driftlab.learners.base import Learner
from driftlab.learners.batch.base_learner import NAMES
from driftlab.learners.registry import LEARNERS, learner_class
from driftlab.model import archive
from driftlab.state import SavedState, require
from driftlab.streams.schema import Schema

FORMAT_VERSION = 3


class _OtherFileError(UserError):
    """The file is sound, and not what was asked for."""


def save(path: Path, kind: str, name: str, learner: Learner, extras: dict[str, Any]) -> None:
    """`extras` is what the adapter of this `kind` needs besides the learner."""
    parameters = learner.settings.model_dump()
    check_storable(parameters)
    schema = asdict(learner.schema)
    header = {"format": FORMAT_VERSION, "kind": kind, "learner": name, "schema": schema}
    content = {"parameters": parameters, "state": learner.state(), "extras": extras}
    archive.write(path, header, content)


@contextmanager
def loading(path: Path, kind: str) -> Iterator[tuple[str, Learner, dict[str, Any]]]:
    """The learner's name, the learner and the extras. A fault in the body counts as damage too."""
    whole = path.read_bytes()
    try:
        yield _opened(archive.Archive(whole), path, kind)
    except _OtherFileError:
        raise
    except Exception as error:  # zipfile, NumPy and json have many kinds between them
        raise UserError(f"{path} is damaged, or is not a saved learner") from error


def check_storable(parameters: Mapping[str, Any]) -> None:
    if parameters.get("base", "dt") not in NAMES:
        raise UserError("only the bases dt, svm and anfis can be stored without pickle")


def _opened(file: archive.Archive, path: Path, kind: str) -> tuple[str, Learner, dict[str, Any]]:
    version = file.header["format"]
    if version > FORMAT_VERSION:
        raise _OtherFileError(f"{path} has format {version}, which needs a newer driftlab")
    require(file.intact or version == 1, "the checksum")
    if file.header["kind"] != kind:
        raise _OtherFileError(f"{path} holds a {file.header['kind']}, not a {kind}")
    name, schema = file.header["learner"], Schema.from_json(file.header["schema"])
    if name not in LEARNERS:
        raise _OtherFileError(f"{path} holds the learner {name!r}, which needs a newer driftlab")
    if version == 1:
        from driftlab.model.format_1 import converted

        content = converted(file, schema)
    else:
        content = file.content()
    check_storable(content["parameters"])  # before the constructor would import a base
    learner = learner_class(name)(schema, **content["parameters"])
    learner.restore(SavedState(content["state"], schema))
    return name, learner, content["extras"]
