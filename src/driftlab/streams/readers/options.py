"""What a user can say about a table, in place of the reader's guesses."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Self

from driftlab._utils.errors import UserError

SEPARATOR_NAMES = {"tab": "\t", "semicolon": ";", "bar": "|", "comma": ",", "space": " "}


@dataclass(frozen=True)
class ReadOptions:
    separator: str | None = None
    encoding: str | None = None
    header: bool | None = None
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    roles: dict[str, str] = field(default_factory=dict)  # see `layout.ROLES`

    @classmethod
    def of(
        cls,
        separator: str | None = None,
        encoding: str | None = None,
        header: bool | None = None,
        nominal: Any = None,
        numeric: Any = None,
        drop: Any = None,
        missing: Any = None,
        time: Any = None,
        label_time: Any = None,
        id: Any = None,
    ) -> Self:
        """Checked, from the command line, Python or the config. A list of one may be bare."""
        if separator is not None:
            separator = (SEPARATOR_NAMES | {r"\t": "\t"}).get(separator, separator)
            if len(separator) != 1 or separator in '"\r\n\0':
                names = ", ".join(SEPARATOR_NAMES)
                raise UserError(f"a separator is one character or one of {names}: {separator!r}")
        if encoding is not None:
            try:
                "".encode(encoding)
            except (LookupError, ValueError):
                raise UserError(f"unknown encoding {encoding!r}") from None
        if header not in (None, True, False):
            raise UserError(f"header is True or False, not {header!r}")
        columns = [_texts(names) for names in (nominal, numeric, drop)]
        named = [name for names in columns for name in names]
        if len(set(named)) < len(named):
            twice = max(named, key=named.count)
            raise UserError(f"column {twice!r} can be only one of nominal, numeric and dropped")
        given = {"time": time, "label_time": label_time, "id": id}
        roles = {role: str(name).strip() for role, name in given.items() if name is not None}
        for name in {*roles.values()} & {*columns[0], *columns[1]}:
            raise UserError(f"column {name!r} holds times or ids, and so cannot be a feature")
        nominal, numeric, drop = columns
        return cls(separator, encoding, header, nominal, numeric, drop, _texts(missing), roles)


DEFAULT_OPTIONS = ReadOptions()


def _texts(given: Any) -> tuple[str, ...]:
    if given is None:
        return ()
    several = isinstance(given, Iterable) and not isinstance(given, str)
    return tuple(dict.fromkeys(str(each).strip() for each in (given if several else [given])))
