"""Runs the checkfail program."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
from importlib import metadata
from typing import Any


class ProgramError(Exception):
    """It could not be run, or refused its input."""


def find_program() -> str:
    """The one in this package's wheel comes first, since a kernel's or a job's PATH often lacks its environment."""
    for distribution in metadata.distributions(name="checkfail"):
        for file in distribution.files or []:
            path = str(file.locate())
            if file.parts[-2:] == ("bin", "checkfail") and os.access(path, os.X_OK):
                return os.path.normpath(path)
    found = shutil.which("checkfail")
    if found is None:
        raise ProgramError("the checkfail program is neither in this environment nor on PATH; reinstall checkfail")
    return found


def run(arguments: list[str], text: bytes, timeout: float | None) -> dict[str, Any]:
    """Returns its JSON report."""
    # Not a pipe: checkfail takes whoever writes to one for the job that crashed.
    with tempfile.TemporaryFile() as file:
        file.write(text)
        file.seek(0)
        command = [find_program(), "--format=json", *arguments]
        done = subprocess.run(command, stdin=file, capture_output=True, timeout=timeout, check=False)
    if not done.stdout:
        message = done.stderr.decode(errors="replace").strip()
        raise ProgramError(message.replace("checkfail: ", "", 1) or f"it ended with status {done.returncode}")
    report: dict[str, Any] = json.loads(done.stdout)
    return report
