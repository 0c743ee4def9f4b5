#!/usr/bin/env python3
"""Regenerates the rules' release tables from the packages themselves.

`wheels` writes rules/compatibility/wheels.toml from parts of the frameworks' wheels. `names` writes rules/releases/ by
installing and importing real releases, and needs uv and micromamba on PATH.

What it learns of each release is kept in ${XDG_CACHE_HOME:-~/.cache}/checkfail/releases, so a later run reads only
the releases that are new.
"""

import argparse
import gzip
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from environments import install
from index import Release, open_wheel, releases_of, requirements_of
from packages import IMPORTERS, PACKAGES, Package
from survey import names_used_in
from table import changes
from wheels import SOURCES, Facts, Source, file_text

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "checkfail/releases"
SINCE = (datetime.now(UTC) - timedelta(days=4 * 365 + 90)).isoformat()  # One release more, to compare the first with.
VERSION = "import importlib.metadata as m, sys; print(m.version(sys.argv[1]).split('+')[0])"


def cached(name: str, compute: Callable[[], Any]) -> Any:
    path = CACHE / f"{name}.json.gz"
    if not path.exists():
        data = gzip.compress(json.dumps(compute()).encode(), 1)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return json.loads(gzip.decompress(path.read_bytes()))


def survey_release(package: Package, release: Release, series: str, earlier: dict[str, Any], work: Path) -> Any:
    print(f"importing {package.name} {release.version}", flush=True)
    python = install(package, release, series, work)
    with tempfile.TemporaryDirectory() as folder:
        request, answer = Path(folder, "request"), Path(folder, "answer")
        names = {module: list(found or {}) for module, found in earlier.items()}
        request.write_text(json.dumps({"roots": package.modules, "skip": package.skip, "earlier": names}))

        def run(*words: str | Path) -> str:
            variables = {"PATH": "/usr/bin:/bin", "HOME": folder, "KERAS_BACKEND": "jax"}
            options: dict[str, Any] = {"capture_output": True, "text": True, "stdin": subprocess.DEVNULL}
            return str(
                subprocess.run([python, *words], check=True, cwd=folder, env=variables, timeout=1800, **options).stdout
            )

        run(HERE / "survey.py", request, answer)
        version = run("-c", VERSION, package.wheel or package.name).strip() if package.conda else release.version
        return json.loads(answer.read_text()) | {"version": ".".join(version.split(".")[:3]).split("a")[0]}


def survey_package(package: Package, releases: list[Release], work: Path) -> dict[str, Any]:
    """By series, oldest first. None stands for a series that could not be installed or imported."""
    last = {".".join(release.version.split(".")[: package.digits]): release for release in releases}
    surveys: dict[str, Any] = {}
    earlier: dict[str, Any] = {}
    for series, release in last.items():
        if not surveys and release.uploaded < (package.imported_since or SINCE):
            continue
        try:
            surveys[series] = cached(
                f"{package.name}/{release.version}.names",
                lambda: survey_release(package, release, series, earlier, work),  # noqa: B023
            )
            earlier = surveys[series]["modules"]
        except subprocess.SubprocessError as error:
            surveys[series] = None
            print(
                f"{package.name} {release.version} failed: {str(getattr(error, 'stderr', '') or error)[-400:]}",
                flush=True,
            )
    shutil.rmtree(work / package.name, ignore_errors=True)
    return surveys


def release_lines(package: Package, releases: list[Release]) -> list[str]:
    recent = [release.uploaded >= (package.listed_since or SINCE) for release in releases]
    listed = releases[recent.index(True) :]

    def requirements(release: Release) -> Any:
        return cached(f"{package.name}/{release.version}.requires", lambda: requirements_of(release))

    lines, before = [], None
    with ThreadPoolExecutor(6) as pool:
        for release, required in zip(listed, pool.map(requirements, listed), strict=True):
            if required != before:
                lines.append("\t".join(["requires", *required]))
            before = required
            lines.append(f"release\t{release.version}\t{release.uploaded[:10]}\t{release.python or '>=3'}")
    return lines


def used_by(index: str, name: str) -> set[str]:
    """The names that the package's last release of each year imports."""

    def read(release: Release) -> list[str]:
        with open_wheel(release) as wheel:
            sources = [wheel.read(file).decode(errors="replace") for file in wheel.namelist() if file.endswith(".py")]
        return sorted({used for source in sources for used in names_used_in(source)})

    yearly = {release.uploaded[:4]: release for release in releases_of(index, name) if release.uploaded >= SINCE}
    return {used for r in yearly.values() for used in cached(f"{name}/{r.version}.used", lambda: read(r))}  # noqa: B023


def write_wheels(index: str) -> None:
    def read(source: Source) -> dict[Release, Facts]:
        def facts(release: Release) -> Any:
            return cached(f"{source.package}/{release.version}.wheel", lambda: source.facts_of(release))

        releases = [release for release in releases_of(index, source.package) if release.parts >= source.since]
        with ThreadPoolExecutor(6) as pool:
            return dict(zip(releases, pool.map(facts, releases), strict=True))

    text = file_text({source: read(source) for source in SOURCES})
    (HERE / "../../rules/compatibility/wheels.toml").write_text(text)


def write_names(index: str, jobs: int) -> None:
    releases = {package: releases_of(index, package.name) for package in PACKAGES}
    # Reading metadata only waits for the network, so it goes on beside the imports.
    with (
        tempfile.TemporaryDirectory() as work,
        ThreadPoolExecutor(jobs) as pool,
        ThreadPoolExecutor(2) as net,
    ):
        os.environ.update(
            UV_CACHE_DIR=f"{work}/uv", MAMBA_ROOT_PREFIX=f"{work}/mamba", CONDA_PKGS_DIRS=f"{work}/mamba/pkgs"
        )
        listings = net.map(lambda package: release_lines(package, releases[package]), PACKAGES)
        uses = net.map(lambda name: used_by(index, name), IMPORTERS)
        surveys = list(pool.map(lambda package: survey_package(package, releases[package], Path(work)), PACKAGES))
    used = set[str]().union(*uses)
    used.update(name for package in surveys for survey in package.values() if survey for name in survey["used"])

    for package, listing, found in zip(PACKAGES, listings, surveys, strict=True):
        imported = [f"{series}={survey['version'] if survey else ''}" for series, survey in found.items()]
        modules = {series: survey and survey["modules"] for series, survey in found.items()}
        own = {name for name in used if name.startswith(package.modules)}
        table = ["\t".join(["package", package.name, *package.modules]), *listing]
        table += ["\t".join(["imported", *imported]), *changes(package, modules, own)]
        (HERE / f"../../rules/releases/{package.name}.txt").write_text("\n".join(table) + "\n")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", help="the URL of a package index's simple API, as pip's --index-url takes it")
    parser.add_argument("--only", choices=("wheels", "names"), help="write just this part")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    missing = [tool for tool in ("uv", "micromamba") if not shutil.which(tool)]
    if missing and arguments.only != "wheels":
        parser.error(f"put {' and '.join(missing)} on PATH")

    if arguments.only != "names":
        write_wheels(arguments.index)
    if arguments.only != "wheels":
        write_names(arguments.index, arguments.jobs)
    return 0


if __name__ == "__main__":
    sys.exit(main())
