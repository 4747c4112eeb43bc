"""The stream `flights`, from the table of all departures from New York in 2013."""

from pathlib import Path

import pandas as pd

LATE_MINUTES = 15
TAXI_MINUTES = 25  # our guess: the source has no date for an arrival


def write_flights(departures: Path, out: Path) -> None:
    every = pd.read_csv(departures)
    flights = every[every.origin == "LGA"].dropna(subset=["arr_delay", "air_time"])
    scheduled = pd.to_datetime(flights[["year", "month", "day", "hour", "minute"]])
    under_way = pd.to_timedelta(flights.dep_delay + flights.air_time + TAXI_MINUTES, unit="min")
    columns = {
        "scheduled": scheduled,
        "landed": scheduled + under_way,
        **{name: flights[name] for name in ("carrier", "dest", "distance")},
        "minute": 60 * flights.hour + flights.minute,
        "weekday": scheduled.dt.weekday,
        "late": (flights.arr_delay > LATE_MINUTES).astype(int),
    }
    table = pd.DataFrame(columns).sort_values("scheduled", kind="stable")
    table.to_csv(out, index=False, lineterminator="\n")
