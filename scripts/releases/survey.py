"""Imports a package, and writes its modules and names as JSON: survey.py REQUEST ANSWER

It runs in the environment of the release under study. Reading the source is not enough, since packages build their
names with __getattr__, __all__ and del.
"""

import importlib
import importlib.util
import json
import os
import re
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

NEVER = re.compile(r"\.(tests?|conftest|setup|__main__|_vendor|include|examples?)(\.|$)")
FROM_IMPORT = re.compile(r"^[ \t]*from (\w[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
DOTTED = re.compile(r"\b[a-z]\w*(?:\.\w+)*\._[A-Za-z]\w*(?:\.\w+)*")


def names_used_in(source: str) -> Iterator[str]:
    """The absolute names that a source file imports, and the private ones that it spells out."""
    for module, names in FROM_IMPORT.findall(source):
        yield from (f"{module}.{name}" for name in re.findall(r"\w+", re.sub(r"#.*| as \w+", "", names)))
    yield from DOTTED.findall(source)


def files_of(root: str) -> Iterator[tuple[str, Path]]:
    spec = importlib.util.find_spec(root)
    for folder in (spec and spec.submodule_search_locations) or []:
        for path in Path(folder).rglob("*"):
            parts = [*path.relative_to(folder).parts[:-1], path.name.split(".")[0]]
            if path.suffix in (".py", ".so") and all(part.isidentifier() for part in parts):
                yield ".".join([root, *parts]).removesuffix(".__init__"), path


def load(name: str) -> bool:
    try:
        importlib.import_module(name)
    except BaseException:  # noqa: BLE001 - A module may raise anything, SystemExit included.
        return False
    return True


def hidden_candidates(module: ModuleType) -> set[str]:
    """A module's __getattr__ usually serves deprecated names from a table of its own."""
    if "__getattr__" not in vars(module):
        return set()
    tables = [value for value in vars(module).values() if type(value) in (dict, list, set, tuple, frozenset)]
    return {key for table in tables if len(table) < 1000 for key in table if type(key) is str and key.isidentifier()}


def is_offered(module: ModuleType, path: str, name: str, value: object, root: str) -> bool:
    """Whether the module offers the name, as opposed to importing it for its own use."""
    if name in (vars(module).get("__all__") or ()) or name not in vars(module):
        return True
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    if not isinstance(home, str):
        return not name.islower() or hasattr(module, "__path__")
    if path == root:
        return not isinstance(value, ModuleType) or home.startswith(root)
    return home == path or (home.startswith(root) and (hasattr(module, "__path__") or path.count(".") == 1))


def names_of(path: str, root: str, earlier: list[str]) -> dict[str, bool]:
    """Each name that the module has, and whether it offers it. `earlier` has those of the release before."""
    module = sys.modules[path]
    listed = set(dir(module))
    # A lazy module imports a model for each name that is looked up, so its own list is believed.
    lazy = type(module).__name__.endswith("LazyModule")
    found = {}
    for name in listed | set(earlier) | hidden_candidates(module):
        if name.startswith("__") or not name.isidentifier():
            continue
        try:
            found[name] = (lazy and name in listed) or is_offered(module, path, name, getattr(module, name), root)
        except BaseException:  # noqa: BLE001, S112 - Any failure means that the name is not there.
            continue
    return found


def survey(roots: list[str], skip: str, earlier: dict[str, list[str]]) -> dict[str, object]:
    modules: dict[str, dict[str, bool] | None] = {}  # None for one that exists, but was not imported.
    used: set[str] = set()
    if not load(roots[0]):
        importlib.import_module(roots[0])  # For its traceback.
    for root in filter(load, roots):
        for name, path in files_of(root):
            if NEVER.search(name):
                continue
            while name.startswith(root) and name not in modules:
                modules[name] = None
                name = name.rpartition(".")[0]
            if path.suffix == ".py":
                used.update(names_used_in(path.read_text(errors="replace")))
        # A module can outlive its file, as an alias.
        for name in sorted(name for name in {*modules, *earlier} if name.startswith(root)):
            if not (skip and re.search(skip, name)) and "._" not in name:
                load(name)
        for name in [name for name in sys.modules if f"{name}.".startswith(f"{root}.") and not NEVER.search(name)]:
            if isinstance(sys.modules[name], ModuleType):
                modules[name] = names_of(name, root, earlier.get(name, []))
    return {"modules": modules, "used": sorted(name for name in used if not name.startswith(tuple(roots)))}


if __name__ == "__main__":
    request, answer = sys.argv[1:]
    del sys.argv[1:], sys.path[0]
    warnings.simplefilter("ignore")
    Path(answer).write_text(json.dumps(survey(**json.loads(Path(request).read_text()))))
    os._exit(0)  # Imports leave threads and exit handlers behind.
