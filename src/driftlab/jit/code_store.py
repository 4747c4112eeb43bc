"""Compiled code on disk, safe to share between jobs and machines without a lock.

numba's own cache numbers its files through an index. Two processes that save different versions of
a function at once can take the same number, and one then loads the other's code. Here a file is
named by a hash of its key, written atomically, and verified when it is read.
"""

import logging
import os
import pickle
from collections.abc import Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from hashlib import sha256
from pathlib import Path
from sys import implementation
from typing import Any

import numba

from driftlab._utils import atomic, folders
from driftlab.jit.eviction import evict
from driftlab.jit.guards import private

_DIGEST_BYTES = sha256().digest_size

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class CodeStore:
    """The compiled versions of one function, keyed by argument types and processor."""

    folder: Path
    function: str

    def load(self, key: Hashable) -> Any:
        path = self._path(key)
        try:
            stored = path.read_bytes()
        except OSError:
            return None
        digest, content = stored[:_DIGEST_BYTES], stored[_DIGEST_BYTES:]
        if sha256(content).digest() != digest:
            log.warning("the compiled code in %s is damaged, and is made again", path)
            return None
        with suppress(OSError):
            os.utime(path)  # so that recently used files are evicted last
        return pickle.loads(content)

    def save(self, key: Hashable, code: Any) -> None:
        content = private("numba.core.serialize:dumps")(code)
        try:
            with atomic.replacing(self._path(key)) as draft:
                draft.write_bytes(sha256(content).digest() + content)
        except OSError as error:
            _warn_once(self.folder.parent, error.strerror)

    def _path(self, key: Hashable) -> Path:
        version = repr((key, numba.__version__, implementation.cache_tag))
        return self.folder / f"{self.function}.{sha256(version.encode()).hexdigest()[:16]}"


class KernelCache(private("numba.core.caching:NullCache")):  # type: ignore[misc]
    """A cache for kernels that loads code without initialising numba's compiler.

    numba's own cache initialises the whole compiler first, which takes a third of a short job.
    """

    def __init__(self, store: CodeStore) -> None:
        self._store = store

    def load_overload(self, signature: Any, context: Any) -> Any:
        code = self._store.load((signature, context.codegen().magic_tuple()))
        if code is None:
            return None
        private("numba.core.runtime:rtsys").initialize(context)
        return private("numba.core.compiler:CompileResult._rebuild")(context, *code)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if not compiled.library.has_dynamic_globals:  # addresses are valid only in this process
            self._store.save((signature, compiled.codegen.magic_tuple()), compiled._reduce())
            _evict_once(folders.cache())


_evict_once = cache(evict)


@cache
def _warn_once(folder: Path, cause: str | None) -> None:
    log.warning(
        "compiled code cannot be kept in %s (%s), so each run compiles anew; "
        "DRIFTLAB_CACHE names another folder",
        folder,
        cause,
    )
