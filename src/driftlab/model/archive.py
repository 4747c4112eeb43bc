"""Plain values and arrays in one file: a NumPy archive with a JSON header, and no pickle.

The archive's comment, which ends the file, is the SHA-256 of all that comes before it.
"""

import io
import json
import zipfile
from collections.abc import Callable
from hashlib import sha256
from typing import Any

import numpy as np

from driftlab._utils.errors import UserError
from driftlab.state import require

_DIGITS = 64
_SEQUENCES: dict[str, Callable[[Any], Any]] = {
    "list": list,
    "tuple": tuple,
    "objects": lambda items: np.fromiter(items, object),
}


def pack(header: dict[str, Any], content: dict[str, Any]) -> bytes:
    arrays: dict[str, Any] = {}
    text = json.dumps(header | {"content": _encoded(content, "", arrays)})
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, header=text, **arrays)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = bytes(_DIGITS)
    body = buffer.getvalue()[:-_DIGITS]
    return body + _checksum(body)


class Archive:
    def __init__(self, whole: bytes) -> None:
        self.intact = whole[-_DIGITS:] == _checksum(whole[:-_DIGITS])
        # Not np.load on the archive: it stops reading a member before the zip's own checksum.
        with zipfile.ZipFile(io.BytesIO(whole)) as archive:
            self._arrays = {
                name.removesuffix(".npy"): np.lib.format.read_array(io.BytesIO(archive.read(name)))
                for name in archive.namelist()
            }
        self.header = json.loads(self._arrays["header"].item())

    def content(self, other: Callable[[str, Any], Any] | None = None) -> Any:
        """`other` is given the tag and the body of whatever is not plain."""

        def decoded(node: Any) -> Any:
            if not isinstance(node, list):
                return node
            tag, body = node
            if tag == "array":
                return self._arrays[str(body)]
            if tag == "dict":
                return {decoded(key): decoded(value) for key, value in body}
            if tag in _SEQUENCES:
                return _SEQUENCES[tag](map(decoded, body))
            require(other, tag)
            return other and other(tag, decoded(body))

        return decoded(self.header["content"])


def _checksum(body: bytes) -> bytes:
    return sha256(body).hexdigest().encode()


def _encoded(value: Any, place: str, arrays: dict[str, Any]) -> Any:
    """An array is stored under its place in the content, such as state/trees/counts."""
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        arrays[place[1:]] = value
        return ["array", place[1:]]
    if isinstance(value, dict):
        pairs = [
            [_encoded(key, place, arrays), _encoded(item, f"{place}/{key}", arrays)]
            for key, item in value.items()
        ]
        return ["dict", pairs]
    tag = "objects" if isinstance(value, np.ndarray) else type(value).__name__
    if tag not in _SEQUENCES:
        raise UserError(f"a {tag} cannot be stored without pickle")
    return [tag, [_encoded(item, f"{place}/{at}", arrays) for at, item in enumerate(value)]]
