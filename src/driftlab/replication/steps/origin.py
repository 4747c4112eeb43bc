"""The note in a stream's folder of what it was made from."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from driftlab._utils import atomic
from driftlab.replication.experiments.layout import ORIGIN_NOTE


@contextmanager
def preparing(folder: Path, **origin: Any) -> Iterator[Path]:
    with atomic.replacing(folder) as draft:
        yield draft
        (draft / ORIGIN_NOTE).write_text(json.dumps(origin))
