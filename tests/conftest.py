import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from benchmarks import peer
from driftlab.streams.loading import prepare_data_set
from driftlab.streams.sources.catalogue import catalogue
from driftlab.streams.sources.retrieval import DataSources, UnavailableError
from moa import recordings
from project import Project
from reading import Reader

# Each starts other processes, or needs Java or the real data.
SLOW_FIXTURES = {"driftlab", "out", "project", "server", "java", "real_stream"}


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        is_long = item.path.parent.name == "replication" or "slow_twin" in item.name
        if is_long or SLOW_FIXTURES.intersection(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def no_outside_sources(monkeypatch, tmp_path):
    """No test reaches the network, or the user's downloads, unless it sets up a source itself."""
    monkeypatch.setenv("DRIFTLAB_SOURCES", "mirror")
    monkeypatch.setenv("DRIFTLAB_MIRROR", "")
    monkeypatch.setenv("DRIFTLAB_DOWNLOADS", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture(scope="session")
def real_stream(tmp_path_factory):
    """Opens a real stream from a mirror or from the workflow's downloads, or skips the test."""
    folder, opened = tmp_path_factory.mktemp("real"), {}
    users = DataSources.from_environment()
    search = DataSources(("mirror",), (*users.mirrors, users.downloads), folder / "downloads")

    def open_stream(name):
        if name not in opened:
            try:
                opened[name] = prepare_data_set(name, search, folder / name)
            except UnavailableError:
                pytest.skip(f"there is no copy of {catalogue()[name].title}; `./run` fetches one")
        return opened[name]

    return open_stream


@pytest.fixture(scope="session")
def java():
    if reason := peer.why_unavailable():
        pytest.skip(reason)


@pytest.fixture(scope="session")
def recorded():
    with np.load(recordings.FILE) as arrays:
        return dict(arrays)


@pytest.fixture
def driftlab(tmp_path):
    """Calls the command line as a user would, in an empty folder."""

    def call(*arguments, **environment):
        command = [sys.executable, "-m", "driftlab", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return call


@pytest.fixture
def read(tmp_path):
    return Reader(tmp_path)


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "a copy")


class Server(ThreadingHTTPServer):
    """`answers[path]` lists the answers to give in turn; the last one repeats.

    An answer is content, a status code, "cut" (half of what was promised), "stall", a status code
    with its Retry-After, or seconds of silence before some content.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.answers, self.asked, self.closing = {}, [], threading.Event()

    def url(self, path):
        return f"http://127.0.0.1:{self.server_port}{path}"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        waiting = self.server.answers.get(self.path, [404])
        answer = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        if isinstance(answer, tuple) and isinstance(answer[1], bytes):
            silence, answer = answer
            self.server.closing.wait(silence)
        if isinstance(answer, tuple):
            self.send_response(answer[0])
            self.send_header("Retry-After", answer[1])
            self.end_headers()
        elif answer == "stall":
            self.server.closing.wait(30)
        elif isinstance(answer, int):
            self.send_error(answer)
        else:
            self.send_response(200)
            self.send_header("Content-Length", "100" if answer == "cut" else str(len(answer)))
            self.end_headers()
            self.wfile.write(b"1" * 50 if answer == "cut" else answer)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server():
    with Server() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()
