"""diagnose() and probe()."""

from __future__ import annotations

import os
import re
import sys
import traceback
from collections.abc import Sequence

from checkfail._program import run
from checkfail._results import Diagnosis, ProbeReport

# Such a string is a mistyped path far more often than a log, and "no failure" would be a wrong answer to that.
LOOKS_LIKE_PATH = re.compile(r"[^\s:]*/[^\s:]*|[^:\n]+\.(?:log|out|err|txt|xml|gz|zip|ipynb)")


def is_path(source: object) -> bool:
    if isinstance(source, str):
        return "\n" not in source and (os.path.exists(source) or LOOKS_LIKE_PATH.fullmatch(source) is not None)
    return isinstance(source, os.PathLike)


def text_of(source: object) -> bytes:
    if isinstance(source, BaseException):
        source = "".join(traceback.format_exception(type(source), source, source.__traceback__))
    if isinstance(source, str):
        return source.encode(errors="replace")
    if isinstance(source, (bytes, bytearray)):
        return bytes(source)
    raise TypeError(f"pass a log's text, its path or an exception, not {type(source).__name__}")


def environment_flags() -> list[str]:
    return [f"--python={sys.executable}"] if sys.executable else ["--probe"]


def diagnose(
    source: str | bytes | os.PathLike[str] | BaseException,
    *,
    crashed_here: bool | None = None,
    status: int | None = None,
    rules: str | os.PathLike[str] | Sequence[str | os.PathLike[str]] = (),
    timeout: float | None = None,
) -> Diagnosis:
    """Diagnoses a log's text, a log file or directory, or an exception.

    A string of one line that names a file is a path. Pass text that you do not trust as bytes, which never are.
    With `crashed_here`, this interpreter's environment is probed as evidence; that is the default for an exception.
    `status` is the program's exit status, `rules` are directories of rule files, and `timeout` is in seconds.
    """
    try:
        is_exception = isinstance(source, BaseException)
        here = is_exception if crashed_here is None else crashed_here
        flags = environment_flags() if here else ["--no-probe"]
        folders = [rules] if isinstance(rules, (str, os.PathLike)) else rules
        flags += [f"--rules={os.fspath(folder)}" for folder in folders]
        flags += [f"--status={status}"] if status else []
        if is_path(source) and isinstance(source, (str, os.PathLike)):
            return Diagnosis.from_json(run([*flags, os.path.abspath(os.path.expanduser(source))], b"", timeout))
        report = run(flags, text_of(source), timeout)
        if is_exception and report["outcome"] == "no-failure":  # One that was never raised has no traceback.
            report = run([*flags, "--status=1"], text_of(source), timeout)
        return Diagnosis.from_json(report)
    except Exception as error:  # noqa: BLE001 - the caller is often handling an error of its own
        return Diagnosis(outcome="error", headline=f"checkfail could not run: {error}", error=str(error))


def probe(*ids: str, passive: bool = False, timeout: float | None = None) -> ProbeReport:
    """Tests this interpreter's environment with the named probes, or all. `passive` creates no CUDA context."""
    try:
        flags = [*environment_flags(), *(["--passive"] if passive else [])]
        return ProbeReport.from_json(run(["probe", *flags, "--", *ids], b"", timeout))
    except Exception as error:  # noqa: BLE001
        return ProbeReport(error=str(error))
