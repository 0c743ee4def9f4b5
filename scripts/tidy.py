"""Runs clang-tidy on these C++ files: tidy.py BUILD_DIR FILE...

Most of clang-tidy's time goes to the headers, so it gets the files of each unity batch together. They are joined, not
included, since some checks look only at the main file.
A check that passed is not repeated until its command, its configuration or a file that it reads changes.
"""

import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "checkfail" / "tidy"
TIDY = ["clang-tidy", "--quiet", "--extra-arg=-Wno-unknown-warning-option"]


@dataclass
class Check:
    command: list[str]
    file: Path
    compiler: list[str] | None = None  # With its flags. Without it, what the file includes is unknown.
    parts: list[Path] = field(default_factory=list)  # The files that were joined into `file`.


def run(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False)


@functools.cache
def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def version_of(program: str) -> str:
    return run([program, "--version"]).stdout


def configuration_of(file: Path) -> list[Path]:
    return [path for folder in file.parents if (path := folder / ".clang-tidy").exists()]


def cache_entry(check: Check) -> Path | None:
    if check.compiler is None:
        return None
    listed = run([*check.compiler, "-M", str(check.file)])
    if listed.returncode != 0:
        return None
    inputs = [*map(Path, shlex.split(listed.stdout.replace("\\\n", " "))[1:]), *configuration_of(check.file)]
    key = [version_of(check.command[0]), *check.command, *map(digest, inputs)]
    return CACHE / hashlib.sha256("\n".join(key).encode()).hexdigest()


def with_source_lines(output: str, check: Check) -> str:
    """Turns places in a joined file into places in its parts."""

    def place(match: re.Match[str]) -> str:
        line = int(match[1])
        for part in check.parts:
            length = part.read_text().count("\n")
            if line <= length:
                return f"{part}:{line}"
            line -= length
        return match[0]

    return re.sub(re.escape(str(check.file)) + r":(\d+)", place, output)


def passes(check: Check) -> bool:
    entry = cache_entry(check)
    if entry is not None and entry.exists():
        return True
    result = run(check.command)
    if result.returncode != 0:
        print(with_source_lines(result.stdout, check), flush=True)
    elif entry is not None:
        entry.touch()
    return result.returncode == 0


def tidy(file: Path, compiler: list[str], parts: list[Path]) -> Check:
    return Check([*TIDY, str(file), "--", *compiler[1:]], file, compiler, parts)


def plan(build: Path, files: set[Path]) -> list[Check]:
    joined_folder = build / "tidy"
    joined_folder.mkdir(exist_ok=True)
    checks = []
    unplanned = set(files)
    for number, entry in enumerate(json.loads((build / "compile_commands.json").read_text())):
        words = shlex.split(entry["command"])
        # fmt's implementation is no concern of ours, and would be parsed for every file.
        compiler = [word for word in words[: words.index("-o")] if word != "-DFMT_HEADER_ONLY"]
        unit = Path(entry["file"])
        parts = [unit]
        if unit.parent.name == "Unity":
            parts = [Path(name) for name in re.findall(r'#include "(.*)"', unit.read_text())]
        parts = [part for part in parts if part in unplanned]
        unplanned -= set(parts)
        # A joined file lies in the build folder, where only the top configuration applies.
        if len(parts) < 2 or any(configuration_of(part)[0].parent != ROOT for part in parts):
            checks += [tidy(part, compiler, []) for part in parts]
            continue
        joined = joined_folder / f"{number}-{parts[0].parent.name}.cpp"
        joined.write_text("".join(part.read_text() for part in parts))
        folders = [f"-iquote{folder}" for folder in sorted({part.parent for part in parts})]
        checks.append(tidy(joined, compiler + folders, parts))
    # Files that only the packages and labs compile get the flags of their nearest neighbour.
    checks += [Check([*TIDY, "-p", str(build), str(file)], file) for file in sorted(unplanned)]
    return sorted(checks, key=lambda check: -len(check.parts))  # The longest first.


def main() -> int:
    build, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(passes, plan(build, set(files))))) else 1


if __name__ == "__main__":
    sys.exit(main())
