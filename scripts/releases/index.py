"""Reads releases and their metadata from a package index, without downloading the large wheels."""

import email
import io
import json
import re
import urllib.request
import zipfile
from dataclasses import dataclass
from typing import Any
from urllib.parse import urljoin


@dataclass(frozen=True)
class Release:
    version: str
    uploaded: str  # ISO time of its first wheel.
    python: str  # The versions of Python that it has a Linux wheel for, as specifiers.
    url: str
    size: int

    @property
    def parts(self) -> tuple[int, ...]:
        return tuple(map(int, self.version.split(".")))

    @property
    def series(self) -> str:
        return ".".join(self.version.split(".")[:2])


class RemoteFile(io.RawIOBase):
    def __init__(self, url: str, size: int) -> None:
        self.url, self.size, self.at = url, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self.at = max(0, offset + (0, self.at, self.size)[whence])
        return self.at

    def readinto(self, buffer: Any) -> int:
        end = min(self.size, self.at + len(buffer))
        if end <= self.at:
            return 0
        request = urllib.request.Request(self.url, headers={"Range": f"bytes={self.at}-{end - 1}"})
        with urllib.request.urlopen(request, timeout=600) as answer:
            data = answer.read(end - self.at)
        buffer[: len(data)] = data
        self.at += len(data)
        return len(data)


def open_wheel(release: Release) -> zipfile.ZipFile:
    if release.size < 20 << 20:  # One request is faster than several for parts.
        with urllib.request.urlopen(release.url, timeout=600) as answer:
            return zipfile.ZipFile(io.BytesIO(answer.read()))
    return zipfile.ZipFile(io.BufferedReader(RemoteFile(release.url, release.size), 1 << 19))


def pythons_of(wheels: list[dict[str, Any]]) -> str:
    specifiers = [(wheels[0].get("requires-python") or "").replace(" ", "")]
    tags = [wheel["filename"].split("-")[-3:-1] for wheel in wheels]
    if all(abi.startswith("cp") for _, abi in tags):
        minors = [int(python[3:]) for python, _ in tags if python.startswith("cp3")]
        specifiers = [f">=3.{min(minors)}", f"<3.{max(minors) + 1}"]
    return ",".join(filter(None, specifiers))


def releases_of(index: str, name: str) -> list[Release]:
    """The final releases that have a wheel for Linux on x86-64, oldest first."""
    page = f"{index.rstrip('/')}/{name}/"
    request = urllib.request.Request(page, headers={"Accept": "application/vnd.pypi.simple.v1+json"})
    with urllib.request.urlopen(request, timeout=600) as answer:
        files = json.load(answer)["files"]
    wheel_name = re.compile(
        r"[^-]+-(\d+(?:\.\d+)*)-(?:\d\w*-)?(?:cp3|py2\.py3|py3)[^-]*-[^-]+-(?:any|manylinux\S*x86_64)\.whl"
    )
    wheels: dict[str, list[dict[str, Any]]] = {}
    for file in files:
        if (match := wheel_name.fullmatch(file["filename"])) and not file.get("yanked"):
            wheels.setdefault(match[1], []).append(file)
    releases = [
        Release(
            version, min(w["upload-time"] for w in found), pythons_of(found), urljoin(page, last["url"]), last["size"]
        )
        for version, found in wheels.items()
        for last in found[-1:]
    ]
    return sorted(releases, key=lambda release: release.parts)


def all_requirements(wheel: zipfile.ZipFile) -> list[str]:
    name = next(name for name in wheel.namelist() if re.fullmatch(r"[^/]+\.dist-info/METADATA", name))
    lines = email.message_from_bytes(wheel.read(name)).get_all("Requires-Dist") or []
    return [" ".join(line.split()) for line in lines]


def requirements_of(release: Release) -> list[str]:
    """Without those of extras."""
    with open_wheel(release) as wheel:
        return [line for line in all_requirements(wheel) if not re.search(r"\bextra *==", line)]
