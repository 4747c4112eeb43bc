"""The streams of a study, with their titles, targets and seeds."""

import os
import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from driftlab._utils.errors import UserError
from driftlab.streams.generators.registry import parse_recipe
from driftlab.streams.loading import is_catalogued, is_recipe, open_stream
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.sources.catalogue import catalogue
from driftlab.streams.stream import Stream

_OWN_OPTION = re.compile(r",(target|label)=([^,]*)")


@dataclass(frozen=True, eq=False)
class Source:
    data: Any  # a name, as on the command line, or a table
    target: Any = None
    title: str = ""

    @classmethod
    def parse(cls, word: str, target: Any, label: str = "") -> Self:
        """STREAM,target=COLUMN,label=TEXT, unless a file has that whole name."""
        if os.path.exists(word):  # noqa: PTH110 (Path.exists fails on a long name)
            return cls(word, target, label)
        own = dict(_OWN_OPTION.findall(word))
        return cls(
            _OWN_OPTION.sub("", word), own.get("target", target), label or own.get("label", "")
        )

    @property
    def is_generated(self) -> bool:
        return isinstance(self.data, str) and is_recipe(self.data)

    @property
    def data_set(self) -> str:
        """What it counts as in the ranks. Recipes that differ only in their seed are one."""
        if self.is_generated:
            return repr(parse_recipe(self.data).model_copy(update={"seed": 0}))
        return self.title

    def open(
        self, offset: int, warmup: int, options: ReadOptions
    ) -> AbstractContextManager[Stream]:
        """A recipe's seed is moved on by `offset`."""
        data = f"{self.data},seed={parse_recipe(self.data).seed + offset}" if offset else self.data
        return open_stream(data, self.target, warmup, None, options)


def with_titles(sources: Iterable[Source]) -> list[Source]:
    """Each source once, under the shortest kind of title that tells them apart."""
    distinct = list({(s.title or s.data, str(s.target), _identity(s)): s for s in sources}.values())
    if not distinct:
        raise UserError("name at least one stream")
    for title_of in (_short_title, lambda s: s.data, lambda s: f"{s.data},target={s.target}"):
        titles = [source.title or title_of(source) for source in distinct]
        if len(set(titles)) == len(titles):
            return [replace(s, title=title) for s, title in zip(distinct, titles, strict=True)]
    twice = max(titles, key=titles.count)
    raise UserError(f"two streams are called {twice!r}; give each its own label")


def _identity(source: Source) -> str | int:
    return source.data if isinstance(source.data, str) else id(source.data)


def _short_title(source: Source) -> str:
    if source.is_generated:  # `injected` must not pass for the file that it draws on
        return source.data
    return catalogue()[source.data].title if is_catalogued(source.data) else Path(source.data).name
