import gzip
import hashlib
import lzma
import os
import shutil
import subprocess
import sys

import pytest

from driftlab._utils.errors import UserError
from driftlab.streams.loading import open_stream, prepare_data_set
from driftlab.streams.sources import transfer
from driftlab.streams.sources.catalogue import DataSet, Edition, Wheel, catalogue
from driftlab.streams.sources.retrieval import DataSources, UnavailableError, retrieve
from project import SENSOR_HEADER, served_sensor
from support import sensor_like, zipped

CONTENT = b"1,2,a\n3,4,b\n" * 50


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(transfer, "PAUSE_SECONDS", 0)


@pytest.fixture
def search(tmp_path):
    (tmp_path / "mirror").mkdir()
    return DataSources(("mirror", "url", "pip"), (tmp_path / "mirror",), tmp_path / "downloads")


def toy(*urls, wheel=None):
    checksum = hashlib.sha256(CONTENT).hexdigest()
    edition = Edition(file="toy.data", sha256=checksum, urls=urls, wheel=wheel)
    return DataSet(title="Toy", credit="these tests", licence="MIT", editions=(edition,))


def content_of(data_set, search):
    return retrieve(data_set, search, lambda path, _: path.read_bytes())


def test_a_mirror_comes_before_the_urls(search, server):
    (search.mirrors[0] / "toy.data.xz").write_bytes(lzma.compress(CONTENT))
    assert content_of(toy(server.url("/toy")), search) == CONTENT
    assert server.asked == []


@pytest.mark.parametrize(
    "body",
    [CONTENT, gzip.compress(CONTENT), zipped({"toy.names": b"", "toy.data": CONTENT})],
    ids=["plain", "gzip", "zip"],
)
def test_a_download_is_unpacked_and_fetched_once(search, server, body, capsys):
    server.answers["/toy"] = [body]
    for _ in range(2):
        assert content_of(toy(server.url("/toy")), search) == CONTENT
    assert server.asked == ["/toy"]
    assert "100%" in capsys.readouterr().err


@pytest.mark.parametrize("fault", [503, "cut", "stall"])
def test_a_passing_fault_is_retried(search, server, fault, monkeypatch):
    monkeypatch.setattr(transfer, "TIMEOUT_SECONDS", 1.0)
    server.answers["/toy"] = [fault, CONTENT]
    assert content_of(toy(server.url("/toy")), search) == CONTENT


@pytest.mark.parametrize(
    ("answer", "requests", "cause"),
    [
        (404, 1, "HTTP status 404"),
        ((202, "1"), 1, r"/toy: the server refused to send the file \(HTTP status 202\)"),
        ("cut", 3, "cut short"),
        (b"<html>Sign in</html>", 1, "checksum"),
        (gzip.compress(CONTENT)[:-9], 1, "damaged"),
    ],
    ids=["absent", "refused", "cut", "wrong", "damaged"],
)
def test_nothing_partial_or_wrong_is_kept(search, server, answer, requests, cause):
    server.answers["/toy"] = [answer]
    with pytest.raises(UnavailableError, match=cause) as refusal:
        content_of(toy(server.url("/toy")), search)
    assert f"put it at {search.downloads / 'toy.data'}" in str(refusal.value)
    assert len(server.asked) == requests
    assert list(search.downloads.glob("*")) == []


def test_a_server_is_given_the_pause_that_it_asks_for(search, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(transfer.time, "sleep", pauses.append)
    server.answers["/toy"] = [(429, "5"), (503, "5"), (503, "soon"), CONTENT]
    assert search.may_download(toy(server.url("/toy")))
    assert content_of(toy(server.url("/toy")), search) == CONTENT
    assert pauses == [5, 0]
    server.answers["/busy"] = [(503, "3600")]
    with pytest.raises(UserError, match="asks for a wait of 3,600 s"):
        transfer.download(server.url("/busy"), search.mirrors[0])


def test_a_server_that_refuses_with_202_does_not_count_as_one_that_answers(search, server):
    server.answers["/toy"] = [(202, "1")]
    assert not search.may_download(toy(server.url("/toy")))


def test_a_slow_server_counts_as_one_that_answers(search, server):
    server.answers["/toy"] = [(3.5, CONTENT)]
    assert search.may_download(toy(server.url("/toy")))


def test_an_environment_without_pip_is_named(search, monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    (edition,) = (e for e in catalogue()["covtype"].editions if e.wheel)
    with pytest.raises(UnavailableError, match="has no pip"):
        content_of(toy(wheel=edition.wheel), search)
    assert not search.may_download(toy(wheel=edition.wheel))


def test_bad_copies_give_way_to_a_good_one(search, server):
    search.downloads.mkdir()
    (search.downloads / "toy.data").write_bytes(CONTENT[:-1])
    (search.mirrors[0] / "toy.data").write_bytes(b"other")
    server.answers["/second"] = [CONTENT]
    assert content_of(toy(server.url("/first"), server.url("/second")), search) == CONTENT


def test_the_sources_can_be_narrowed(server, monkeypatch):
    server.answers["/toy"] = [CONTENT]
    monkeypatch.setenv("DRIFTLAB_SOURCES", "mirror,pip")
    with pytest.raises(UnavailableError):
        content_of(toy(server.url("/toy")), DataSources.from_environment())
    assert server.asked == []
    monkeypatch.setenv("DRIFTLAB_SOURCES", "urls")
    with pytest.raises(UserError, match="did you mean 'url'"):
        DataSources.from_environment()


def test_pip_is_the_last_resort(search, server, tmp_path, monkeypatch):
    members = {
        "carrier/toy.csv": b"a,b,class\n" + CONTENT,
        "carrier-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: carrier\nVersion: 1\n",
        "carrier-1.dist-info/WHEEL": "Wheel-Version: 1.0\n",
    }
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    wheel = Wheel(
        requirement="carrier==1",
        python_version="3.6",
        platform="manylinux1_x86_64",
        member="carrier/toy.csv",
        header_lines=1,
    )
    with pytest.raises(UnavailableError, match="carrier==1"):
        content_of(toy(wheel=wheel), search)
    (tmp_path / "carrier-1-cp36-cp36m-manylinux1_x86_64.whl").write_bytes(zipped(members))
    assert content_of(toy(server.url("/toy"), wheel=wheel), search) == CONTENT
    assert server.asked == ["/toy"]


@pytest.fixture
def serve_sensor(server, monkeypatch, tmp_path):
    monkeypatch.setenv("DRIFTLAB_SOURCES", "url")
    monkeypatch.setenv("DRIFTLAB_CACHE", str(tmp_path / "cache"))

    def serve(data, arff):
        monkeypatch.setitem(catalogue(), "sensor", DataSet(**served_sensor(server, data, arff)))

    return serve


def test_sensors_classes_come_from_its_file_and_its_clock_stays(serve_sensor, search, tmp_path):
    labels = [58, 5, 1, 99, 5] * 40
    rows = "".join(f"{n},{n % 3},{n % 7},0.5,{n % 2},{label}\n" for n, label in enumerate(labels))
    serve_sensor(rows.encode(), b"")
    stream = prepare_data_set("sensor", search, tmp_path / "prepared")
    assert stream.features.shape == (200, 5)
    assert stream.schema.classes == ("58", "5", "1", "99")
    assert [int(stream.schema.classes[label]) for label in stream.labels] == labels


@pytest.mark.parametrize("target", [None, "class"])
def test_an_edition_that_does_not_parse_gives_way_to_the_next(serve_sensor, server, target):
    serve_sensor(sensor_like() + b"1,2,3\n", SENSOR_HEADER + sensor_like(300))
    for _ in range(2):
        with open_stream("sensor", target) as stream:
            assert stream.features.shape == (300, 5)
    assert server.asked == ["/sensor.data", "/sensor.arff"]


def test_if_no_edition_parses_each_cause_is_named(serve_sensor):
    serve_sensor(sensor_like() + b"1,2,x,4,5,6\n", SENSOR_HEADER + b"1,2,3,4,5,99\n")
    with pytest.raises(UnavailableError) as refusal, open_stream("sensor"):
        pass
    heading, data, arff = str(refusal.value).splitlines()
    assert heading == "Sensor could not be read."
    assert "sensor.data has the right checksum, but does not parse: line 701" in data
    assert "'99' is not one of the declared values" in arff


def test_a_misspelt_target_is_not_held_against_the_edition(serve_sensor, server):
    serve_sensor(sensor_like(), SENSOR_HEADER + sensor_like())
    with pytest.raises(UserError, match="did you mean 'sensor'"), open_stream("sensor", "sensr"):
        pass
    assert server.asked == ["/sensor.data"]


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_blob_checksum_is_gits(tmp_path):
    (tmp_path / "f").write_bytes(CONTENT)
    command = ["git", "hash-object", "f"]
    expected = subprocess.check_output(command, cwd=tmp_path, text=True).strip()
    assert Edition(file="f", git_blob_sha1=expected).matches(tmp_path / "f")


@pytest.mark.parametrize(
    ("name", "features", "counts"),
    [
        ("spam", 499, [2387, 6937]),
        ("electricity", 8, [19237, 26075]),
        ("covtype", 54, [211840, 283301, 35754, 2747, 9493, 17367, 20510]),
        ("car", 6, [1210, 384, 69, 65]),
    ],
)
def test_the_real_files_have_their_known_shape(real_stream, name, features, counts):
    stream = real_stream(name)
    assert stream.features.shape == (sum(counts), features)
    assert [(stream.labels == label).sum() for label in range(len(counts))] == counts
