"""The catalogued stream `flights`, on made-up departures and on the real ones."""

import hashlib
import io
import os
import tarfile

import numpy as np
import pandas as pd
import pytest

import driftlab as api
from driftlab._utils.errors import UserError
from driftlab.streams.loading import open_stream, prepare_data_set, write_data_set
from driftlab.streams.sources.catalogue import Sdist, catalogue
from driftlab.streams.sources.retrieval import DataSources, UnavailableError
from support import zipped

HEADER = "year,month,day,hour,minute,origin,carrier,dest,distance,dep_delay,air_time,arr_delay\n"
FEW = """\
2013,1,2,23,30,LGA,UA,IAH,1416,10,60,16
2013,1,1,6,5,LGA,DL,ATL,762,-5,100,15
2013,1,1,5,0,JFK,AA,MIA,1089,0,100,0
2013,1,1,6,5,LGA,AA,ORD,733,0,20,-3
2013,1,1,7,0,LGA,AA,ORD,733,NA,NA,NA
"""
# A source package that pip can examine without fetching a build tool.
BACKEND = """
import os
def prepare_metadata_for_build_wheel(folder, config_settings=None):
    open(os.environ["WITNESS"], "w").close()
    os.mkdir(f"{folder}/carrier-1.dist-info")
    with open(f"{folder}/carrier-1.dist-info/METADATA", "w") as file:
        file.write("Metadata-Version: 2.1\\nName: carrier\\nVersion: 1\\n")
    return "carrier-1.dist-info"
"""
PYPROJECT = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'


@pytest.fixture
def expect(monkeypatch, tmp_path):
    """Makes the catalogue expect these departures, and returns them as they are published."""
    monkeypatch.setenv("DRIFTLAB_CACHE", str(tmp_path / "cache"))
    entry = catalogue()["flights"]

    def change(lines, **sources):
        content = (HEADER + lines).encode()
        changes = {"sha256": hashlib.sha256(content).hexdigest(), "urls": (), "sdist": None}
        editions = (entry.editions[0].model_copy(update=changes | sources),)
        monkeypatch.setitem(catalogue(), "flights", entry.model_copy(update={"editions": editions}))
        return zipped({"flights.csv": content})

    return change


def test_the_table_is_derived_from_a_download(expect, server, monkeypatch, tmp_path):
    monkeypatch.setenv("DRIFTLAB_SOURCES", "url")
    server.answers["/flights.csv.zip"] = [expect(FEW, urls=(server.url("/flights.csv.zip"),))]
    write_data_set("flights", tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().splitlines() == [
        "scheduled,landed,carrier,dest,distance,minute,weekday,late",
        "2013-01-01 06:05:00,2013-01-01 08:05:00,DL,ATL,762,365,1,0",
        "2013-01-01 06:05:00,2013-01-01 06:50:00,AA,ORD,733,365,1,0",
        "2013-01-02 23:30:00,2013-01-03 01:05:00,UA,IAH,1416,1410,2,1",
    ]
    with pytest.raises(UserError, match=r"must end in \.csv"):
        write_data_set("flights", tmp_path / "out.arff")
    with pytest.raises(UserError, match="car is not generated"):
        write_data_set("car", tmp_path / "car.csv")


def test_pip_runs_a_source_package_only_if_it_has_the_checksum(
    expect, server, monkeypatch, tmp_path
):
    members = {"pyproject.toml": PYPROJECT.encode(), "backend.py": BACKEND.encode()}
    with tarfile.open(package := tmp_path / "carrier-1.tar.gz", "w:gz") as archive:
        for name, content in (members | {"flights.csv.zip": expect(FEW)}).items():
            member = tarfile.TarInfo(f"carrier-1/{name}")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    variables = {"PIP_CONFIG_FILE": os.devnull, "PIP_NO_INDEX": 1, "PIP_FIND_LINKS": tmp_path}
    for name, value in (variables | {"WITNESS": tmp_path / "ran"}).items():
        monkeypatch.setenv(name, str(value))

    def prepare(checksum):
        sdist = Sdist(requirement="carrier==1", sha256=checksum, member="carrier-1/flights.csv.zip")
        expect(FEW, urls=(server.url("/gone"),), sdist=sdist)
        search = DataSources(("url", "pip"), (), tmp_path / "downloads")
        return prepare_data_set("flights", search, tmp_path / "prepared")

    with pytest.raises(UnavailableError, match="the package carrier==1"):
        prepare("0" * 64)
    assert not (tmp_path / "ran").exists()
    assert len(prepare(hashlib.sha256(package.read_bytes()).hexdigest())) == 3
    assert (tmp_path / "ran").exists()


def test_its_times_apply_unless_a_delay_overrules_them(expect, monkeypatch, tmp_path):
    random = np.random.default_rng(0)
    lines = "".join(
        f"2013,1,{1 + n // 24},{n % 24},0,LGA,UA,IAH,{n % 7},{late},60,{late}\n"
        for n, late in enumerate(random.choice([0, 0, 300], 200))
    )
    (tmp_path / "flights.csv.zip").write_bytes(expect(lines))
    monkeypatch.setenv("DRIFTLAB_MIRROR", str(tmp_path))
    write_data_set("flights", file := tmp_path / "table.csv")
    times = {"time": "scheduled", "label_time": "landed"}

    def predicted(stream, learner="no-change", **terms):
        return api.evaluate(stream, learner, **terms).predictions

    expected = predicted(file, **times)
    for terms in ({}, {}, times):  # the second comes from the cache
        assert predicted("flights", **terms) == expected
    for delay in (0, 5, "1d"):
        late = predicted(file, time="scheduled", drop="landed", delay=delay)
        assert predicted("flights", delay=delay) == late != expected

    (start := tmp_path / "start.csv").write_text("".join(file.read_text().splitlines(True)[:101]))
    model = api.evaluate(start, "no-change", **times).model
    with open_stream("flights", fitted=model._current_model().fitted) as stream:
        assert stream.stamps["label_time"].tolist() == [
            moment.value / 1000 for moment in pd.to_datetime(pd.read_csv(file).landed)
        ]


def test_the_real_flights_have_their_known_shape(real_stream):
    stream = real_stream("flights")
    assert stream.features.shape == (101_140, 5)
    assert round((stream.labels == stream.schema.classes.index("1")).mean(), 3) == 0.224
    assert (stream.stamps["label_time"] > stream.stamps["time"]).all()
