"""What the commands that run learners share."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tqdm import tqdm

from driftlab._utils.errors import UserError
from driftlab.learners.base import Learner
from driftlab.streams.stream import Stream


def check_writable(path: Path, streams: Iterable[str]) -> None:
    """Refuse a destination before the work, not after it."""
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a regular file")
    if path.exists() and any(Path(name).exists() and path.samefile(name) for name in streams):
        raise UserError(f"writing {path} would overwrite the stream")
    folder = next(parent for parent in path.resolve().parents if parent.exists())
    if not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"{path}: cannot write in {folder}")


@contextmanager
def progress_bar(learner: Learner, stream: Stream) -> Iterator[Callable[[int], object]]:
    learner.prepare(len(stream))
    with tqdm(total=len(stream), unit=" rows", unit_scale=True, disable=None, leave=False) as bar:
        yield bar.update
