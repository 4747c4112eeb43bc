import numpy as np
import pandas as pd
import pytest

from driftlab.streams.loading import open_stream
from driftlab.streams.readers.options import ReadOptions
from driftlab.streams.stream import Stream

MOMENTS = pd.date_range("2024-03-01 05:00", periods=200, freq="7h")
EXPECTED = MOMENTS.as_unit("us").astype("int64").tolist()


def read(data, **options):
    with open_stream(data, options=ReadOptions.of(time="at", **options)) as stream:
        return stream


def table(times):
    return pd.DataFrame({"at": times, "x": np.arange(len(times)) % 7, "y": "a"})


def read_csv(times, folder, **options):
    table(times).to_csv(folder / "rows.csv", index=False)
    return read(folder / "rows.csv", **options)


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ", "%Y/%m/%d %H:%M:%S", "%Y%m%dT%H%M%S"),
        *("%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%d.%m.%y, %H:%M", "%d-%b-%Y %H:%M"),
        *("%B %d, %Y %H:%M", "%a, %d %b %Y %H:%M:%S GMT"),
    ],
)
def test_dates_in_the_usual_spellings(spelling, tmp_path):
    assert read_csv(MOMENTS.strftime(spelling), tmp_path).stamps["time"].tolist() == EXPECTED


@pytest.mark.parametrize("form", ["frame", "csv", "parquet", "jsonl", "xlsx", "script"])
def test_a_zone_gives_the_same_moments_across_a_change_of_the_clocks(form, tmp_path):
    local, path = MOMENTS.tz_localize("UTC").tz_convert("America/New_York"), tmp_path / "rows.xlsx"
    texts = table([each.isoformat() for each in local])
    writers = {
        "csv": lambda: table(local).to_csv(path, index=False),
        "parquet": lambda: table(local).to_parquet(path),
        "jsonl": lambda: texts.to_json(path, orient="records", lines=True),
        "xlsx": lambda: texts.to_excel(path, index=False),
        "script": lambda: table(local.strftime("%a %b %d %Y %T GMT%z")).to_csv(path, index=False),
    }
    writers.get(form, str)()
    stream = read(table(local) if form == "frame" else path)
    assert (stream.stamps["time"].tolist(), stream.time_kind) == (EXPECTED, "dates with a zone")
    assert [feature.name for feature in stream.schema.features] == ["x"]


def test_a_spreadsheets_dates_and_a_prepared_stream(tmp_path):
    table(MOMENTS).to_excel(tmp_path / "rows.xlsx", index=False)
    stream = read(tmp_path / "rows.xlsx")
    stream.save(tmp_path / "prepared")
    again = Stream.open(tmp_path / "prepared", verify=True)
    assert again.stamps["time"].tolist() == EXPECTED
    assert again.digest() == stream.digest() != read(table(MOMENTS + pd.Timedelta("1s"))).digest()


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        (["01/02/2024", "01/03/2024"], "day and month could be swapped"),
        (["13/02/2024", "03/14/2024"], "line 3, column 'at'.* with the day first"),
        (["2024-01-02", "2024-01-01"], "line 3 has the time 2024-01-01T00:00:00, .* must not fall"),
        (["2024-01-02", ""], "line 3 has no time"),
        (["2024-01-02", "2024-01-03T00:00Z"], "line 3, .* with a zone"),
        (["2024-01-02", "17"], "line 3, .* numbers"),
        (["10:30", "10:45"], "line 2, .* date with its year"),
        (["2024-02-30", "2024-03-01"], "line 2, "),
        (["2024-01-02 10:00 XYZ", ""], "as an offset"),
        (["1", "inf"], "line 3, .* not a time"),
    ],
)
def test_bad_times_name_their_line(times, cause, tmp_path):
    with pytest.raises(ValueError, match=cause):
        read_csv(times, tmp_path)
