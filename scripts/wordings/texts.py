"""Turns a package or a checkout into a folder of searchable text. Nothing in it is run."""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path
from urllib.parse import quote

SOURCE_FILE = re.compile(
    r"\.(?:py[xi]?|pxi|c|cc|cpp|cu|cuh|h|hpp|inc|inl|mm|hip|go|rs|js|ts|sh|cmake|def|td|toml|ya?ml)$|CMakeLists\.txt$"
)
# Where one string literal ends and the next goes on with it.
LITERAL_BREAK = re.compile(rb"""["'] *\\?\r?\n\s*(?:<< *|\+ *)?[rf]{0,2}["']""")
# A program's messages, and the names of its error codes.
MESSAGE = r"[A-Za-z]{2}[:,.]? [A-Za-z(%{'`]|^[A-Z0-9]+_[A-Z0-9_]+$|^[A-Za-z]+(Error|Exception)[A-Za-z]*$"


def write_text(tree: Path, folder: Path) -> None:
    """Writes each source file with its literals joined, and each program's strings."""
    draft = folder.with_name(folder.name + ".part")
    draft.mkdir(parents=True, exist_ok=True)
    for file in tree.rglob("*"):
        if file.is_symlink() or not file.is_file():
            continue
        with file.open("rb") as stream:
            is_program = stream.read(4) == b"\x7fELF"
        target = draft / file.relative_to(tree)
        if is_program:
            script = 'strings -d -n 6 "$1" | grep -E "$2" | sort -u'
            text = subprocess.check_output(["sh", "-c", script, "sh", file, MESSAGE], env={"LC_ALL": "C"})
        elif SOURCE_FILE.search(file.name):
            text = LITERAL_BREAK.sub(b"", file.read_bytes()).replace(b"\\'", b"'").replace(b'\\"', b'"')
        else:
            continue
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text)
    shutil.rmtree(folder, ignore_errors=True)
    draft.rename(folder)


def pypi_text(requirement: str, cache: Path, python: str) -> Path:
    """Returns the text of the newest wheel that meets the requirement."""
    platforms = ["manylinux1", "manylinux2010", "manylinux2014", "linux", *(f"manylinux_2_{n}" for n in range(17, 40))]
    with tempfile.TemporaryDirectory() as work:
        command = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-cache-dir", "--only-binary=:all:"]
        command += ["--disable-pip-version-check", "--python-version", python, "--dest", work, requirement]
        subprocess.run(command + [f"--platform={name}_x86_64" for name in platforms], check=True)
        wheel = next(Path(work).glob("*.whl"))
        folder = cache / "-".join(wheel.name.split("-")[:2]).lower()
        if not folder.exists():
            with zipfile.ZipFile(wheel) as archive:
                archive.extractall(f"{work}/tree")
            write_text(Path(work, "tree"), folder)
    return folder


def conda_text(spec: str, cache: Path) -> Path:
    """Returns the text of the newest package of conda-forge that meets the spec."""
    with tempfile.TemporaryDirectory() as work:
        command = ["micromamba", "create", "-y", "--json", "--no-deps", "--download-only", "-c", "conda-forge"]
        plan = json.loads(subprocess.check_output([*command, "-r", work, "-p", f"{work}/env", spec]))
        package = plan["actions"]["LINK"][0]
        folder = cache / f"{package['name']}-{package['version']}"
        if not folder.exists():
            write_text(next(path for path in Path(work).rglob(f"{folder.name}-*") if path.is_dir()), folder)
    return folder


def text_of(source: str, cache: Path) -> Path:
    """`source` is a folder, `conda:SPEC`, or a requirement with an optional `@3.7` for the Python of its wheel."""
    if "/" in source:
        folder = cache / Path(source).name
        if not folder.exists():
            write_text(Path(source), folder)
        return folder
    # Only a download tells which release is the newest, so the answer is kept for a day.
    link = cache / "by-source" / quote(source)
    if not link.exists() or time.time() - link.lstat().st_mtime > 24 * 3600:
        requirement, _, python = source.removeprefix("conda:").partition("@")
        conda = source.startswith("conda:")
        folder = conda_text(requirement, cache) if conda else pypi_text(requirement, cache, python or "3.12")
        link.parent.mkdir(exist_ok=True)
        link.unlink(missing_ok=True)
        link.symlink_to(folder)
    return link.resolve()
