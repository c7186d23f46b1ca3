"""A hash of the code that a job runs. Comments, docstrings and layout do not enter it."""

import ast
import hashlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

SOURCE_ROOT = Path(__file__).parents[3]
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)
# An importing module, and the start of the names of those of its imports that a job never calls.
Unused = tuple[tuple[str, str], ...]


@cache
def fingerprint(script: Path, *modules: str, unused: Unused = ()) -> str:
    """Hash a script, the named modules, and all of this package that they import, however deep."""
    digests = sorted(_parse(path)[0] for path in reachable_files(script, *modules, unused=unused))
    return hashlib.sha256("".join(digests).encode()).hexdigest()[:16]


def reachable_files(script: Path, *modules: str, unused: Unused = ()) -> set[Path]:
    found: set[Path] = set()
    pending = [script, *map(module_file, modules)]
    while pending:
        if (path := pending.pop()) not in found:
            found.add(path)
            skipped = tuple(start for module, start in unused if module_file(module) == path)
            pending.extend(module_file(n) for n in _parse(path)[1] if not n.startswith(skipped))
    return found


@cache
def module_file(name: str) -> Path:
    return SOURCE_ROOT.joinpath(*name.split(".")).with_suffix(".py")


@cache
def _parse(path: Path) -> tuple[str, list[str]]:
    """The digest of a file's syntax tree, and the modules of this package that it imports."""
    tree = ast.parse(path.read_bytes(), path)
    names = []
    for node in _statements(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [str(node.module), *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            node.body = node.body[1:]
    ours = [name for name in names if name.startswith("polysieve.") and module_file(name).is_file()]
    return hashlib.sha256(ast.dump(tree).encode()).hexdigest(), ours


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Like ``ast.walk``, but several times faster for not entering expressions."""
    yield node
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.expr):
            yield from _statements(child)
