"""Which columns of a table are the features, and which is the label."""

import logging
from collections import Counter
from dataclasses import replace

from driftlab.errors import UserError, listed, unknown
from driftlab.streams.layout import ColumnLayout, Earlier
from driftlab.streams.readers.columns import Column, RawTable
from driftlab.streams.spelling import other_spellings

_LEFT_OUT = {"text": "dates or free text", "row numbers": "row numbers"}

log = logging.getLogger(__name__)


def first_layout(table: RawTable, target: str | None) -> ColumnLayout:
    columns = table.columns
    label_at = len(columns) - 1 if target is None else _position(columns, target)
    positions = []
    for position, column in enumerate(columns):
        if position != label_at and column.kind in _LEFT_OUT:
            name = repr(column.name) if column.name else position + 1
            log.warning("column %s holds %s and is left out", name, _LEFT_OUT[column.kind])
        elif position != label_at:
            positions.append(position)
    if not positions:
        raise UserError("there is no numeric or nominal column besides the label")
    names = tuple(columns[at].name for at in positions) if table.named else None
    target = columns[label_at].name if table.named and columns[label_at].name else None
    return ColumnLayout(names, target, tuple(positions), label_at, len(columns))


def matched(table: RawTable, target: str | None, earlier: Earlier) -> tuple[list[int], int | None]:
    """The positions of the earlier features, and of the label if there is one."""
    columns, layout = table.columns, earlier.layout
    if not (table.named and layout.names):
        return _matched_by_position(columns, target, layout)
    columns = columns[: table.label_position]
    names = [column.name for column in columns]
    places, counts = {name: at for at, name in enumerate(names)}, Counter(names)
    if absent := [name for name in layout.names if name not in places]:
        raise UserError(f"the model needs the column {absent[0]!r}; there are: {listed(names)}")
    if len(set(layout.names)) < len(layout.names):
        return _matched_by_position(table.columns, target, layout)
    positions = [places[n] if counts[n] == 1 else _position(columns, n) for n in layout.names]
    others = sorted(set(range(len(columns))) - set(positions))
    if table.label_position is not None:
        label_at = table.label_position if table.label_position < len(table.columns) else None
    elif target is not None or layout.target in names:
        label_at = _position(columns, target or layout.target or "")
    else:
        usable = [at for at in others if columns[at].kind not in _LEFT_OUT]
        label_at = usable[-1] if usable and layout.target is None else None
    if label_at in positions:
        raise UserError(f"the column {target!r} is one of the model's features")
    for at in others:
        if at != label_at and names[at] != layout.target and columns[at].kind not in _LEFT_OUT:
            log.warning("column %r is new to the model and is left out", names[at])
    return positions, label_at


def continued(column: Column, known: tuple[str, ...] | None) -> Column:
    """A reader of the column as it was before: numeric, or with the known values first."""
    if column.kind in _LEFT_OUT:
        column.kind = "nominal"  # so that the table hands over its cells
    if known is None:
        return replace(column, kind="numeric")
    values = {name: at for at, name in enumerate(known)}
    aliases = {other: at for name, at in values.items() for other in other_spellings(name)}
    for name in column.values:
        if name not in aliases:
            values.setdefault(name, len(values))
    return replace(column, kind="nominal", values=values, aliases=aliases)


def _position(columns: list[Column], name: str) -> int:
    names = [column.name for column in columns]
    if names.count(name) > 1:
        raise UserError(f"{names.count(name)} columns are named {name!r}")
    if name not in names:
        raise unknown("column", name, names)
    return names.index(name)


def _matched_by_position(
    columns: list[Column], target: str | None, layout: ColumnLayout
) -> tuple[list[int], int | None]:
    if len(columns) not in (layout.width, layout.width - 1):
        raise UserError(
            f"without names to match, the model needs {layout.width - 1} columns and perhaps "
            f"the label, but there are {len(columns)}"
        )
    # The other columns keep their order, wherever the label is.
    others: list[int] = list(range(len(columns)))
    label_at = None
    if target is not None or len(columns) == layout.width:
        label_at = others.pop(
            layout.label_position if target is None else _position(columns, target)
        )
    if len(others) != layout.width - 1:
        raise UserError(f"the model needs {layout.width - 1} columns besides {target!r}")
    return [others[at - (at > layout.label_position)] for at in layout.positions], label_at
