"""The archive of a run, with paths and the host's name made neutral as in corpus/."""

from __future__ import annotations

import io
import re
import socket
import sys
import tarfile
import time
from pathlib import Path

from runner import JOBS


def neutral(text: str, folder: Path) -> str:
    places = {str(JOBS): "/home/user/project", str(folder): "/tmp/work", str(Path.home()): "/home/user"}
    if sys.prefix != "/usr":
        places[sys.prefix] = "/opt/env"
    places.pop("/", None)
    paths = "|".join(map(re.escape, sorted(places, key=len, reverse=True)))
    text = re.sub(rf"(?<![\w.-])(?:{paths})(?![\w-])", lambda match: places[match[0]], text)
    # A host can be called `gpu` or `cuda`, so a plain word is replaced only where it is known to be the host's name.
    host = socket.gethostname()
    where = r'(?:(?<="host": ")|(?<=Host=))' if host.isalpha() else r"\b"
    return re.sub(rf"{where}{re.escape(host)}\b", "node01", text)


def write_archive(path: Path, files: dict[str, str], folder: Path) -> None:
    with tarfile.open(path, "w:gz") as archive:
        for name, text in sorted(files.items()):
            data = neutral(text, folder).encode()
            entry = tarfile.TarInfo(f"gpu-check/{name}")
            entry.size, entry.mtime = len(data), int(time.time())
            archive.addfile(entry, io.BytesIO(data))
