"""A look ahead at the numeric columns, for their first values and for counters and clocks.

It ends as soon as nothing is in doubt, which is mostly after one block.
"""

import re

import numpy as np

from driftlab._utils.arrays import Floats
from driftlab.streams.readers.columns import Cells, Coded, Column
from driftlab.streams.readers.guessing import guess_column
from driftlab.streams.readers.tables import RawTable

_MIN_STEPS = 19  # a column may rise less often by chance, or because it is a setting
_MAX_ROWS = 100_000  # enough for the second of the day to start again, and so to be no clock
_MAX_TIES = 10  # rows for each tick of a clock that has no telling name

_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ID_WORDS = frozenset({"id", "idx", "index"})
_CLOCK_WORDS = _ID_WORDS | {"row", "no", "nr", "seq", "step", "tick", "counter", "t", "ts"}
_CLOCK_WORDS |= {"time", "timestamp", "datetime", "date", "day", "epoch", "clock", "elapsed"}
# These start again after so many steps, which a short table may not reach.
_CYCLES = {"second": 60, "minute": 60, "hour": 24, "day": 31, "week": 53, "period": 48}


def survey(
    table: RawTable, positions: list[int], label_at: int, find_counters: bool
) -> dict[int, float]:
    """Return the first value of each of these columns that has a number.

    A column that starts with gaps gets its kind, and counters are left out.
    """
    columns, firsts, rows = table.columns, dict[int, float](), 0
    # The values so far of each column that may still be a counter.
    suspects = {at: np.zeros(0) for at in positions if find_counters}
    suspects = {at: none for at, none in suspects.items() if not columns[at].set_by_user}
    waiting = set(positions)
    # With the label, by which the reader tells a row of gaps from a blank line.
    wanted = {at: columns[at] for at in (*positions, label_at)}
    for block in table.blocks(wanted) if positions else ():
        for at in sorted(waiting | (suspects.keys() if rows < _MAX_ROWS else set())):
            column = columns[at]
            if at in waiting and not column.set_by_user:
                _decide(column, block.cells[at])
            numbers = table.encode(block, at) if column.kind == "numeric" else np.zeros(0)
            numbers = numbers[~np.isnan(numbers)]
            if len(numbers) or column.kind != "numeric":
                waiting.discard(at)
            if len(numbers):
                firsts.setdefault(at, float(numbers[0]))
            if at in suspects:
                suspects[at] = np.concatenate([suspects[at], numbers])
                if not (_is_monotone(suspects[at]) or _is_id(column.name, suspects[at])):
                    del suspects[at]
        rows += len(block.lines)
        needed = waiting | (suspects.keys() if rows < _MAX_ROWS else set())
        if not needed:
            break
        for at in wanted.keys() - needed - {label_at}:
            del wanted[at]  # the next blocks are read faster without it
    _leave_out_counters(columns, {at: v for at, v in suspects.items() if len(v)})
    return firsts


def _decide(column: Column, cells: Cells) -> None:
    """Guess the kind of a column that began with gaps, from its first other cells."""
    if not column.undecided:
        return
    if isinstance(cells, Coded):
        if {*cells.cells} <= {None, *column.notation.numeric_missing_markers}:
            return
        cells = [cells.cells[index] for index in cells.indices.tolist()]
    texts = [str(cell).strip() for cell in cells if cell is not None]
    guess = guess_column(column.name, texts, column.notation)
    column.kind, column.notation, column.kept_as = guess.kind, guess.notation, guess.kept_as
    column.remark, column.undecided = guess.remark, guess.undecided


def _leave_out_counters(columns: list[Column], suspects: dict[int, Floats]) -> None:
    """Those with a telling name go first, and the last feature always stays."""
    features = sum(column.kind != "left out" for column in columns) - 1
    for at in sorted(suspects, key=lambda at: _CLOCK_WORDS.isdisjoint(_words(columns[at].name))):
        column, numbers = columns[at], suspects[at]
        if features > 1 and _is_counter(column.name, numbers):
            column.leave_out("is an id or a clock")
            features -= 1
        elif features > 1 and len(numbers) > _MIN_STEPS and (np.diff(numbers) > 0).all():
            column.remark = (
                "only rises, and is used as a feature; --numeric confirms that, and if it is a "
                "clock, --drop leaves it out"
            )


def _is_counter(name: str, numbers: Floats) -> bool:
    """A table may be sorted by a real feature, so being in order is not enough."""
    steps = abs(np.diff(numbers))
    words = [word.removesuffix("s") for word in _words(name) if len(word) > 2]
    period = max(_CYCLES.get(word, 0) for word in ("", *words))
    is_cycle = period and ("of" in _words(name) or numbers.max() <= period)  # as in day_of_year
    if is_cycle or np.count_nonzero(steps) < _MIN_STEPS:
        return False
    # Unix time from 2001 to 2039, in seconds or a finer unit.
    is_unix_time = any(
        1e9 * unit <= numbers.min() and numbers.max() < 2.2e9 * unit for unit in (1, 1e3, 1e6, 1e9)
    )
    is_named = not _CLOCK_WORDS.isdisjoint(_words(name))
    if (numbers % 1).any():  # "elapsed time" is a clock, and "response time" a measurement
        return is_unix_time or (is_named and {*words} <= _CLOCK_WORDS | _CYCLES.keys() | {"sec"})
    if is_unix_time or is_named:
        return True
    # Sorted measurements that lay so close together would have ties.
    if steps.all() and (1 / steps).sum() >= _MIN_STEPS:
        return True
    lags = range(1, _MAX_TIES + 1)
    return any(np.ptp(numbers[lag:] - numbers[:-lag]) == 0 for lag in lags)


def _is_monotone(numbers: Floats) -> bool:
    steps = np.diff(numbers)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _is_id(name: str, numbers: Floats) -> bool:
    """Ids in any order. Other words before "index" would make it a measurement."""
    words = _words(name)
    named = words[-1:] == ["id"] or (len(words) == 1 and words[0] in _ID_WORDS)
    return named and not (numbers % 1).any() and len(np.unique(numbers)) == len(numbers)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORDS.findall(name)]
