"""The catalogue's streams in the cache folder, so that each is parsed only once."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from driftlab._utils import atomic, folders
from driftlab._utils.fingerprint import fingerprint, short_hash
from driftlab.streams.layout import ColumnLayout
from driftlab.streams.readers import remarks
from driftlab.streams.sources.catalogue import Edition
from driftlab.streams.sources.editions import examine_edition
from driftlab.streams.stream import Stream

_LAYOUT = "layout.json"


def cached_stream(name: str, path: Path, edition: Edition) -> Stream | None:
    """The data set in the file at `path`. None if the cache has no room for it."""
    version = short_hash(fingerprint(__name__), edition.content())
    folder = folders.cache() / "streams" / name / version
    with suppress(OSError, ValueError, TypeError):  # it is not there yet, or is damaged
        stream = Stream.open(folder, verify=True)
        layout = ColumnLayout.from_json(json.loads((folder / _LAYOUT).read_bytes()))
        remarks.log_size(stream.schema, len(stream), layout.target or str(layout.width))
        return replace(stream, layout=layout)
    with suppress(OSError):
        with atomic.replacing(folder) as draft:
            stream, _ = examine_edition(path, edition, draft, lasting=True)
            assert stream.layout
            (draft / _LAYOUT).write_text(json.dumps(asdict(stream.layout)))
        for outdated in set(folder.parent.glob("[!.]*")) - {folder}:
            shutil.rmtree(outdated, ignore_errors=True)
        return stream
    return None
