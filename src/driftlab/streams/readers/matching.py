"""Which columns of a table are the features, and which is the label."""

from collections import Counter
from dataclasses import replace

from driftlab._utils.errors import UserError, listed, unknown, warn
from driftlab.streams.layout import ROLES, ColumnLayout, FittedSchema
from driftlab.streams.readers.columns import Column
from driftlab.streams.readers.guessing import DATES, as_numeric
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.readers.tables import RawTable
from driftlab.streams.spelling import other_spellings

DROPPED = "is dropped"
SET_ASIDE = (DROPPED, *ROLES.values())  # the remarks on columns that the user has left out


def apply_column_types(table: RawTable, options: ReadOptions) -> None:
    """Give the columns the kinds that the user has named."""
    columns = table.columns
    for name in (*options.nominal, *options.numeric, *options.drop):
        at = _position(columns, name)
        if name in options.numeric:
            columns[at] = replace(as_numeric(columns[at]), remark="", set_by_user=True)
        elif name in options.nominal:
            columns[at] = replace(as_nominal(columns[at]), remark="", set_by_user=True)
        else:
            columns[at] = replace(columns[at], kind="left out", remark=DROPPED)


def set_roles(table: RawTable, roles: dict[str, str], earlier: dict[str, str]) -> dict[str, int]:
    """The positions of the columns for `ROLES`. One that an `earlier` table had may be absent."""
    columns, positions = table.columns, {}
    for role, name in roles.items():
        if earlier.get(role) != name or any(column.name == name for column in columns):
            at = positions[role] = _position(columns, name)
            columns[at] = replace(columns[at], kind="left out", remark=ROLES[role], undecided=False)
    return positions


def as_nominal(column: Column) -> Column:
    return replace(column, kind="nominal", undecided=False)


def find_label(table: RawTable, target: str | None) -> int:
    columns = table.columns
    possible = [at for at, column in enumerate(columns) if column.remark not in (*SET_ASIDE, DATES)]
    if table.label_position is not None:
        label_at = table.label_position
    elif target is not None:
        label_at = _position(columns, target)
    elif table.default_label in possible:
        label_at = table.default_label
    else:
        label_at = max(possible, default=len(columns) - 1)
    if columns[label_at].remark == DROPPED:
        raise UserError(f"column {columns[label_at].name!r} is the label, and cannot be dropped")
    return _checked_label(columns, label_at)


def _checked_label(columns: list[Column], at: int) -> int:
    if (column := columns[at]).remark in ROLES.values():
        raise UserError(f"column {column.name!r} {column.remark}, and cannot be the label too")
    return at


def first_layout(table: RawTable, label_at: int, options: ReadOptions) -> ColumnLayout:
    columns = table.columns
    others = [at for at in range(len(columns)) if at != label_at]
    positions = tuple(at for at in others if columns[at].kind != "left out")
    if not positions:
        why = "".join(f"; {columns[at].name!r} {columns[at].remark}" for at in others[:3])
        raise UserError(f"there is no numeric or nominal column besides the label{why}")
    # The next table's ids and dates are then not taken for something new, however few they are.
    left_out = [columns[at].name for at in others if columns[at].kind == "left out"]
    names = tuple(columns[at].name for at in positions) if table.named else None
    target = columns[label_at].name if table.named and columns[label_at].name else None
    return ColumnLayout(
        names, target, positions, label_at, len(columns), options.missing, tuple(left_out)
    )


def match_columns(
    table: RawTable, target: str | None, fitted: FittedSchema
) -> tuple[list[int], int | None]:
    """The positions of the earlier features, and of the label if there is one.

    A table with ids and labels may lack features. It then has no positions.
    """
    columns, layout = table.columns, fitted.layout
    if not (table.named and layout.names):
        return _match_by_position(columns, target, layout)
    columns = columns[: table.label_position]
    names = [column.name for column in columns]
    places, counts = {name: at for at, name in enumerate(names)}, Counter(names)
    if absent := [name for name in layout.names if name not in places]:
        has_ids = any(column.remark == ROLES["id"] for column in columns)
        label_at = table.label_position or places.get(target or layout.target or "")
        if has_ids and label_at is not None and label_at < len(table.columns):
            return [], label_at
        if has_ids and layout.target and len(absent) == len(layout.names):
            absent = [layout.target]
        raise UserError(f"the model needs the column {absent[0]!r}; there are: {listed(names)}")
    if len(set(layout.names)) < len(layout.names):
        return _match_by_position(table.columns, target, layout)
    positions = [places[n] if counts[n] == 1 else _position(columns, n) for n in layout.names]
    others = sorted(set(range(len(columns))) - set(positions))
    if table.label_position is not None:
        label_at = table.label_position if table.label_position < len(table.columns) else None
    elif target is not None or layout.target in names:
        label_at = _checked_label(columns, _position(columns, target or layout.target or ""))
    else:
        usable = [at for at in others if columns[at].kind != "left out"]
        usable = [at for at in usable if names[at] not in layout.dropped]
        label_at = usable[-1] if usable and layout.target is None else None
    if label_at in positions:
        raise UserError(f"the column {target!r} is one of the model's features")
    for at in others:
        if columns[at].set_by_user and names[at] in layout.dropped and at != label_at:
            raise UserError(
                f"the model has learned without the column {names[at]!r}; start a new one to use it"
            )
        known = at == label_at or names[at] in (layout.target, *layout.dropped)
        if not known and columns[at].kind != "left out":
            warn(f"column {names[at]!r} is new to the model and is left out")
    return positions, label_at


def as_fitted(column: Column, known: tuple[str, ...] | None) -> Column:
    """The column as the model knows it: numeric, or nominal with the known values first."""
    if column.remark == DROPPED:
        raise UserError(f"the model needs the column {column.name!r}, which cannot be dropped")
    if column.remark in ROLES.values():
        raise UserError(f"the model learns from the column {column.name!r}, which {column.remark}")
    if known is None:
        numeric = as_numeric(column)
        unit = "".join(numeric.notation.unit)
        return replace(numeric, remark=f"is read as numbers in {unit!r}" if unit else "")
    values = {name: at for at, name in enumerate(known)}
    aliases = {other: at for name, at in values.items() for other in other_spellings(name)}
    if values.keys() <= {"False", "True"}:
        aliases |= {str(int(name == "True")): at for name, at in values.items()}
    elif values.keys() <= {"0", "1"}:
        truths = {at: other_spellings(str(name == "1")) for name, at in values.items()}
        aliases |= {other: at for at, others in truths.items() for other in others}
    for name in column.values:
        if name not in aliases:
            values.setdefault(name, len(values))
    return replace(as_nominal(column), values=values, aliases=aliases, remark="")


def _position(columns: list[Column], name: str) -> int:
    names = [column.name for column in columns]
    if names.count(name) > 1:
        raise UserError(f"{names.count(name)} columns are named {name!r}")
    if name not in names:
        raise unknown("column", name, names)
    return names.index(name)


def _match_by_position(
    columns: list[Column], target: str | None, layout: ColumnLayout
) -> tuple[list[int], int | None]:
    if len(columns) not in (layout.width, layout.width - 1):
        raise UserError(
            f"without names to match, the model needs {layout.width - 1} columns and perhaps "
            f"the label, but there are {len(columns)}"
        )
    if len(columns) < layout.width and layout.roles and layout.label_position < len(columns):
        raise UserError("without its label, a table needs a header that names its times and ids")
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
