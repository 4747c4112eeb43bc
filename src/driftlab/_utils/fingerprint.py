"""Hashes of code that change when its behaviour can, and not with comments or docstrings.

Neither Snakemake nor numba notices an edit to an imported module. These hashes follow imports.
"""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path

from driftlab._utils import atomic, folders

_PACKAGE = Path(__file__).parents[1]
_REGISTRY = "driftlab.learners.registry"
_PARSER = sys.version + sha256(Path(__file__).read_bytes()).hexdigest()


@cache
def fingerprint(*modules: str, without: tuple[str, ...] = ()) -> str:
    """Hash these driftlab modules and all that they import from driftlab."""
    closure = sorted(import_closure(modules, without))
    return short_hash(*(f"{module}\n{_parse(module)[0]}" for module in closure))


def short_hash(*texts: str) -> str:
    return sha256("\n".join(texts).encode()).hexdigest()[:16]


def file_hash(file: Path) -> str:
    return sha256(file.read_bytes()).hexdigest() if file.is_file() else ""


def import_closure(modules: Iterable[str], without: Iterable[str] = ()) -> set[str]:
    found, ignored = set[str](), {"driftlab", *without}
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found and module not in ignored:
            found.add(module)
            waiting += [*_parse(module)[1], module.rpartition(".")[0]]
    return found


def imports_of(script: Path) -> list[str]:
    """The driftlab modules that a Python file imports."""
    return list(filter(_exists, _imports(ast.parse(script.read_bytes()))))


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    """The hash of a module's syntax tree, and its imports. Both are cached, as parsing is slow."""
    source = _source(module)
    text = source.read_bytes()
    kept = folders.cache() / "parsed" / short_hash(_PARSER, module, sha256(text).hexdigest())
    try:
        check, digest, *names = kept.read_text("ascii").split()
    except (OSError, ValueError):
        check, digest, names = "", "", []
    if check != short_hash(digest, *names):
        tree = _without_prose(ast.parse(text, filename=source))
        if module == _REGISTRY:  # a new line in its table changes no other learner
            tree.body = [line for line in tree.body if not isinstance(line, ast.Assign)]
        digest, names = short_hash(ast.dump(tree)), _imports(tree)
        with suppress(OSError):
            atomic.write_text(kept, " ".join([short_hash(digest, *names), digest, *names]))
    return digest, list(filter(_exists, names))


def _without_prose(tree: ast.Module) -> ast.Module:
    for node in _statements(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [statement for statement in node.body if not _is_prose(statement)]
    return tree


def _is_prose(statement: ast.stmt) -> bool:
    """A docstring, or the help text below a parameter."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _imports(tree: ast.AST) -> list[str]:
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.startswith("driftlab.")]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk` without the expressions, which are most of a tree."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


@cache
def _exists(module: str) -> bool:
    # The class `Stream` must not pass for stream.py where file names ignore case.
    return module.islower() and _source(module).is_file()


def _source(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
