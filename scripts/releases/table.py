"""Turns the surveys of a package's releases into the lines of its table. rules/releases/README.md has the format."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from packages import Package

Modules = dict[str, Any]  # A module's names, each with whether the module offers it; None if it was not imported.


def spans_of(states: str, labels: list[str]) -> str:
    """`states` has 1, 0 or ? for each series. Returns nothing if it never changes, or if a change cannot be dated."""
    if re.search(r"1\?+0|0\?+1", states) or "0" not in states or "1" not in states:
        return ""
    return ",".join(f"{labels[run.start()]}-{labels[run.end() - 1]}" for run in re.finditer(r"[1?]*1[1?]*", states))


def state_of(modules: Modules | None, module: str, name: str) -> str:
    if modules is None:
        return "?"
    if module not in modules:
        return "0"
    if not name or f"{module}.{name}" in modules:
        return "1"
    return "?" if modules[module] is None else "01"[name in modules[module]]


def changes(package: Package, surveys: dict[str, Modules | None], used: set[str]) -> Iterator[str]:
    labels = list(surveys)
    known = [modules for modules in surveys.values() if modules is not None]
    used_modules = {".".join(name.split(".")[:n]) for name in used for n in range(2, name.count(".") + 2)}

    def spans(module: str, name: str = "") -> str:
        return spans_of("".join(state_of(modules, module, name) for modules in surveys.values()), labels)

    for module in sorted({module for modules in known for module in modules}):
        public = "._" not in module or bool(package.public and re.search(package.public, module))
        if not public and module not in used_modules:
            continue
        skipped = public and "._" not in module and bool(package.skip and re.search(package.skip, module))
        own = spans(module)
        parent = module.rpartition(".")[0]
        # What came and went with its parent needs no line.
        if own and (not parent or own != spans(parent)):
            yield f"module\t{module}\t{own}"
        by_spans = defaultdict(list)
        offered: dict[str, bool] = defaultdict(bool)
        for modules in known:
            for name, offers in (modules.get(module) or {}).items():
                offered[name] |= offers
        for name in sorted(offered):
            dotted = f"{module}.{name}"
            matters = dotted in used_modules or (public and not skipped and offered[name] and name[0] != "_")
            only_a_module = all(dotted in m or name not in (m.get(module) or {}) for m in known)
            if matters and not only_a_module and (found := spans(module, name)) and found != own:
                by_spans[found].append(name)
        yield from (f"names\t{module}\t{found}\t{' '.join(names)}" for found, names in sorted(by_spans.items()))
