"""The note in a prepared stream's folder that records what the stream was made from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from driftlab._utils import atomic
from driftlab.replication.experiments.layout import ORIGIN_NOTE


@contextmanager
def create_stream_folder(folder: Path, **origin: Any) -> Iterator[Path]:
    """Yield a draft folder. On success, add the origin note and move the draft to `folder`."""
    with atomic.replacing(folder) as draft:
        yield draft
        (draft / ORIGIN_NOTE).write_text(json.dumps(origin))
