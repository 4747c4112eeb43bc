"""Hashes of code that change when its behaviour can, and not with comments or docstrings.

Neither Snakemake nor numba notices an edit to an imported module. These hashes follow imports.
"""

import ast
from collections.abc import Iterable, Iterator
from functools import cache
from hashlib import sha256
from pathlib import Path

_PACKAGE = Path(__file__).parent
_Documented = ast.Module | ast.ClassDef | ast.FunctionDef


@cache
def fingerprint(*modules: str) -> str:
    """Hash these driftlab modules and all that they import from driftlab."""
    digest = sha256()
    for module in sorted(import_closure(modules)):
        digest.update(f"{module}\n{_parse(module)[0]}\n".encode())
    return digest.hexdigest()[:16]


def import_closure(modules: Iterable[str]) -> set[str]:
    found: set[str] = set()
    waiting = list(modules)
    while waiting:
        module = waiting.pop()
        if module not in found:
            found.add(module)
            waiting.extend(_parse(module)[1])
    return found


def imports_of(script: Path) -> list[str]:
    """The driftlab modules that a Python file imports."""
    return _imports(ast.parse(script.read_bytes()))


@cache
def _parse(module: str) -> tuple[str, list[str]]:
    source = _source(module)
    tree = ast.parse(source.read_bytes(), filename=source)
    for node in _statements(tree):
        if isinstance(node, _Documented) and ast.get_docstring(node, clean=False):
            del node.body[0]
    return ast.dump(tree), _imports(tree)


def _imports(tree: ast.AST) -> list[str]:
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module:
            names += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [name for name in names if name.startswith("driftlab.") and _exists(name)]


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like `ast.walk` without the expressions, which are most of a tree: every job waits."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)


def _exists(module: str) -> bool:
    # The class `Stream` must not pass for stream.py where file names ignore case.
    return module.islower() and _source(module).is_file()


def _source(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
