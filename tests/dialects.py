"""Seeded random tables, and the ways in which programs write them."""

import csv
import io
import json
from datetime import date, timedelta

import numpy as np
import pandas as pd
import xlsxwriter
from sklearn.datasets import dump_svmlight_file

WORDS = ["red", "dark blue", "süß", "a,b", "p;q", 'say "hi"', "it's", "u|v", "x%", "0x1F"]


def random_table(seed, rows=120):
    """Whole numbers, fractions and words, with gaps below the first row."""
    random = np.random.default_rng(seed)
    makers = [
        lambda: random.integers(-50, 10 ** random.integers(1, 12), rows).astype(object),
        lambda: random.normal(0, 10.0 ** random.integers(-8, 8), rows).astype(object),
        lambda: random.choice(random.choice(WORDS, 3), rows).astype(object),
    ]
    kinds = [1, 1, *random.integers(0, 3, random.integers(0, 5))]
    frame = pd.DataFrame({f"c{j}": makers[kind]() for j, kind in enumerate(kinds)}, dtype=object)
    frame["label"] = makers[2]()
    for name in random.choice(frame.columns[1:], random.integers(0, 3)):
        frame.loc[random.integers(1, rows, 5), name] = None
    return frame


def is_nominal(column):
    return isinstance(column.iloc[0], str)


def expected(frame, declared=False):
    """The rows and the labels, by way of pandas. A gap comes after the `declared` values."""

    def codes(column):
        found, values = column.factorize(use_na_sentinel=declared)
        return pd.Series(found).replace(-1, len(values))

    columns = [
        codes(column) if is_nominal(column) else column for _, column in frame.iloc[:, :-1].items()
    ]
    rows = np.column_stack([column.astype(float).ffill() for column in columns])
    return rows.tolist(), [None if pd.isna(label) else label for label in frame.label]


def delimited(frame, seed):
    random = np.random.default_rng(seed)
    separator = str(random.choice([*",;\t| "]))
    mark = str(random.choice([*".,"])) if separator != "," else "."
    gap = str(random.choice(["NA", "?"] + [""] * (separator != " ")))
    text = io.StringIO()
    quoting = int(random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    ending = str(random.choice(["\n", "\r\n", "\r", "\n\n", f"{separator}\n"]))
    writer = csv.writer(text, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerows([frame.columns] * int(random.integers(2)))
    for row in frame.itertuples(index=False):
        cells = (
            c if isinstance(c, str) else gap if pd.isna(c) else str(c).replace(".", mark)
            for c in row
        )
        writer.writerow(cells)
    encoding = str(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
    return text.getvalue().replace("\n", ending).encode(encoding)


def arff(frame, seed):
    random = np.random.default_rng(seed)

    def cell(value):
        if not isinstance(value, str):
            return "?" if pd.isna(value) else str(value)
        return value if value.isalnum() else "'" + value.replace("'", "\\'") + "'"

    lines = ["@relation r"]
    for name, column in frame.items():
        values = ",".join(map(cell, column.dropna().unique()))
        lines.append(f"@attribute {name} " + (f"{{{values}}}" if is_nominal(column) else "real"))
    separator, ending = random.choice([",", ", ", "\t"]), random.choice(["", ","])
    rows = (separator.join(map(cell, row)) + ending for row in frame.itertuples(index=False))
    return "\n".join([*lines, "@data", *rows]).encode()


def parquet(frame, seed):
    return frame.infer_objects().to_parquet(row_group_size=seed % 50 + 1)


def feather(frame, seed):
    frame.infer_objects().to_feather(buffer := io.BytesIO(), chunksize=seed % 50 + 1)
    return buffer.getvalue()


def json_lines(frame, seed):
    """A gap is a null or an absent key, and after the first row the keys have any order."""
    random, lines = np.random.default_rng(seed), []
    for row in frame.to_dict("records"):
        keys = random.permutation(list(row)).tolist() if lines else list(row)
        cells = {key: None if pd.isna(row[key]) else row[key] for key in keys}
        kept = {key: cell for key, cell in cells.items() if seed % 2 or cell is not None}
        lines.append(json.dumps(kept, ensure_ascii=bool(seed % 3)))
    encoding = str(random.choice(["utf-8", "utf-8-sig", "utf-16"]))
    return str(random.choice(["\n", "\r\n", "\n\n"])).join(lines).encode(encoding)


def workbook(*sheets, corner=(0, 0)):
    """Each sheet is a list of rows."""
    formats = {"default_date_format": "dd/mm/yyyy", "in_memory": True}
    with xlsxwriter.Workbook(buffer := io.BytesIO(), formats) as book:
        duration = book.add_format({"num_format": "[h]:mm:ss"})
        for rows in sheets:
            sheet = book.add_worksheet()
            for down, row in enumerate(rows, corner[0]):
                for across, cell in enumerate(row, corner[1]):
                    sheet.write(down, across, cell, duration if type(cell) is timedelta else None)
    return buffer.getvalue()


def xlsx(frame, seed):
    """Numbers are stored as text, since Excel's own have too few digits to come back alike."""
    rows = [[None if cell is None else str(cell) for cell in row] for row in frame.to_numpy()]
    title = [[], [["Readings"]], [["Readings"], ["Exported:", date(2024, 5, 1)], []]][seed % 3]
    notes = [[["Notes"], ["made", "up"]]] * (seed % 2)
    return workbook(*notes, [*title, list(frame), *rows], corner=(seed % 4, seed % 5))


def libsvm(features, labels, seed):
    buffer = io.BytesIO()
    dump_svmlight_file(features, labels, buffer, zero_based=bool(seed % 2), comment="made up")
    return buffer.getvalue()
