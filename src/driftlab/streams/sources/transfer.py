"""Downloading one file over HTTP or from the package index. The caller verifies the content."""

import logging
import subprocess
import sys
import tarfile
import time
from contextlib import suppress
from http import HTTPStatus
from importlib.util import find_spec
from pathlib import Path

import requests
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from driftlab._utils.errors import UserError
from driftlab.streams.sources.catalogue import Sdist, Wheel

ATTEMPTS = 3
TIMEOUT_SECONDS = 20.0  # for connecting, and for each read
PAUSE_SECONDS = 1.0  # doubles with each attempt
MAX_PAUSE_SECONDS = 120.0  # the longest Retry-After that is honoured
PROBE_SECONDS = 5.0  # for connecting, when only checking that a server is reachable
PIP_SECONDS = 900.0

_TRANSIENT_STATUSES = {408, 429, 500, 502, 503, 504}

log = logging.getLogger(__name__)


def download(url: str, folder: Path) -> Path:
    target = folder / "download"
    for attempt in range(1, ATTEMPTS + 1):
        try:
            _download_once(url, target)
            break
        except requests.RequestException as error:
            status = None if error.response is None else error.response.status_code
            reason = _describe_error(error)
            if attempt == ATTEMPTS or (status and status not in _TRANSIENT_STATUSES):
                raise UserError(reason) from error
            pause = max(_retry_after(error.response), PAUSE_SECONDS * 2 ** (attempt - 1))
            if pause > MAX_PAUSE_SECONDS:
                raise UserError(f"{reason}, and asks for a wait of {pause:,.0f} s") from error
            log.info("%s: %s; trying again in %.0f s", url, reason, pause)
            time.sleep(pause)
    return target


def answers(url: str) -> bool:
    """Whether a download could start now, or after an acceptable Retry-After wait."""
    try:
        with requests.get(url, stream=True, timeout=(PROBE_SECONDS, TIMEOUT_SECONDS)) as response:
            if response.status_code in _TRANSIENT_STATUSES:
                return 0 < _retry_after(response) <= MAX_PAUSE_SECONDS
            return response.status_code == HTTPStatus.OK
    except requests.RequestException:
        return False


def has_pip() -> bool:
    return find_spec("pip") is not None


def download_wheel(wheel: Wheel, folder: Path) -> Path:
    tags = ("--python-version", wheel.python_version, "--platform", wheel.platform)
    _pip_download(wheel.requirement, folder, "--only-binary", ":all:", *tags, wheel.requirement)
    return next(folder.glob("*.whl"))


def download_from_sdist(sdist: Sdist, folder: Path) -> Path:
    """pip runs a source package's build script, so it is told to check the package's hash first."""
    pinned, target = folder / "requirements.txt", folder / "download"
    pinned.write_text(f"{sdist.requirement} --hash=sha256:{sdist.sha256}")
    _pip_download(sdist.requirement, folder, "--requirement", str(pinned))
    with tarfile.open(next(folder.glob("*.tar.gz"))) as archive:
        member = archive.extractfile(sdist.member)
        assert member
        target.write_bytes(member.read())
    return target


def _pip_download(requirement: str, folder: Path, *arguments: str) -> None:
    if not has_pip():
        raise UserError("this Python has no pip; `python -m ensurepip` installs it")
    log.info("asking pip for %s, which carries the data", requirement)
    command = [
        *(sys.executable, "-m", "pip", "download", "--quiet", "--disable-pip-version-check"),
        *("--no-input", "--no-deps", "--dest", str(folder), "--retries", str(ATTEMPTS - 1)),
        *arguments,
    ]
    try:
        process = subprocess.run(command, capture_output=True, text=True, timeout=PIP_SECONDS)
    except subprocess.TimeoutExpired as error:
        raise UserError(f"pip did not finish in {PIP_SECONDS:.0f} s") from error
    if process.returncode:
        raise UserError((process.stderr.strip() or "pip failed").splitlines()[-1].strip())


def _download_once(url: str, target: Path) -> None:
    with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
        # Some servers turn programs away with 202 and an empty body, which counts as a success.
        if response.status_code != HTTPStatus.OK:
            raise requests.HTTPError(response=response)
        # With a Content-Encoding, Content-Length is not the number of bytes that are written.
        content_length = response.headers.get("Content-Length", "")
        length_known = content_length.isdecimal() and "Content-Encoding" not in response.headers
        name = url.rsplit("/", 1)[-1]
        with (
            target.open("wb") as file,
            tqdm(
                desc=name,
                total=int(content_length) if length_known else None,
                unit="B",
                unit_scale=True,
            ) as bar,
        ):
            for chunk in response.iter_content(1 << 16):
                bar.update(file.write(chunk))


def _retry_after(response: requests.Response | None) -> float:
    """The Retry-After header in seconds, or 0. The header may hold seconds or a date."""
    if response is not None:
        with suppress(InvalidHeader):
            return Retry().get_retry_after(response.raw) or 0
    return 0


def _describe_error(error: requests.RequestException) -> str:
    if error.response is not None and isinstance(error, requests.HTTPError):
        status = f"HTTP status {error.response.status_code}"
        return f"the server refused to send the file ({status})" if error.response.ok else status
    if isinstance(error, requests.Timeout) or "timed out" in str(error):
        return f"no answer in {TIMEOUT_SECONDS:g} s"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was cut short"
    if isinstance(error, requests.exceptions.SSLError):
        return "the secure connection failed"
    return "no connection" if isinstance(error, requests.ConnectionError) else str(error)
