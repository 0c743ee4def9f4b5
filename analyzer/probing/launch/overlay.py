"""Tries a package fix without changing the environment: python -I -B -c SOURCE REQUEST

It runs in the environment under test, so it needs only the standard library of Python 3.7. The installer plans against
the real environment, and what it would install goes into a temporary directory that goes before site-packages. The answer
is one JSON object on descriptor 3.
"""

from __future__ import annotations

import email
import glob
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from typing import Any

CHECK = """
import importlib, site, sys
del sys.path[0]
overlay, module, *names = sys.argv[1:]
del sys.argv[1:]
if overlay:
    site.addsitedir(overlay)
    # An -nspkg.pth file has bound its namespace package to the old files by now.
    for name, loaded in list(sys.modules.items()):
        if hasattr(loaded, "__path__") and not getattr(loaded, "__file__", None):
            del sys.modules[name]
found = __import__(module, fromlist=names or ["__name__"])
for name in names:
    getattr(found, name)
"""


class Refused(Exception):
    """The installer failed. The argument is its output."""


def run(command: list[str], folder: str, **variables: str) -> subprocess.CompletedProcess[str]:
    environment = dict(os.environ, PYTHONDONTWRITEBYTECODE="1", NO_COLOR="1", **variables)
    pipes: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, check=False, cwd=folder, env=environment, text=True, errors="replace", **pipes)


def install(command: list[str], folder: str) -> str:
    done = run(command, folder)
    if done.returncode != 0:
        raise Refused(done.stdout)
    return done.stdout


def with_wheels(request: dict[str, Any], folder: str) -> str:
    """Returns the overlay. --target alone would resolve as if nothing were installed."""
    overlay, report = os.path.join(folder, "site-packages"), os.path.join(folder, "plan.json")
    if request["installer"] == "uv":
        # uv reads its indexes from the project's files.
        folder = os.getcwd()
        program = ["uv", "pip", "install", "--python", sys.executable]
        plan = install([*program, "--dry-run", *request["arguments"]], folder)
        pins = re.findall(r"^ [+~] ([\w.-]+==[\w.+!]+)", plan, re.MULTILINE)
    else:
        program = [sys.executable, "-m", "pip", "install", "--disable-pip-version-check", "--retries", "1"]
        install([*program, "--dry-run", "--report", report, *request["arguments"]], folder)
        with open(report, "rb") as file:
            pins = ["{name}=={version}".format(**item["metadata"]) for item in json.load(file)["install"]]
        program.append("--no-compile")
    if pins:
        install([*program, "--no-deps", "--target", overlay, *request["index"], *pins], folder)
    return overlay


def with_conda(request: dict[str, Any], folder: str) -> str:
    """Returns the prefix of a copy of the environment, which conda links from its cache."""
    prefix, listing = os.path.join(folder, "copy"), os.path.join(folder, "explicit.txt")
    with open(listing, "w") as file:
        print("@EXPLICIT", file=file)
        for path in glob.glob(os.path.join(glob.escape(sys.prefix), "conda-meta", "*.json")):
            with open(path, "rb") as record:
                print(json.load(record)["url"], file=file)
    conda = request["installer"]
    try:
        install([conda, "create", "-y", "-p", prefix, "--file", listing], folder)
        install([conda, "install", "-y", "-p", prefix, *request["index"], *request["arguments"]], folder)
    except BaseException:
        forget(conda, prefix)
        raise
    return prefix


def forget(conda: str, prefix: str) -> None:
    """conda keeps a list of its environments."""
    run([conda, "env", "remove", "-y", "-p", prefix], "/")


def distributions_in(folder: str) -> list[dict[str, Any]]:
    found = []
    for path in glob.glob(os.path.join(glob.escape(folder), "*.dist-info", "METADATA")):
        with open(path, encoding="utf-8", errors="replace") as file:
            fields = email.message_from_file(file)
        found.append(
            {"name": fields["Name"], "version": fields["Version"], "requires": fields.get_all("Requires-Dist", [])}
        )
    return found


def first_failure(imports: list[list[str]], python: str, overlay: str, folder: str) -> dict[str, Any]:
    variables = {}
    if overlay:
        # PYTHONPATH would hide a real install too.
        variables["PYTHONPATH"] = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), overlay]))
        # Once really installed, these are where the other packages' RPATHs point.
        libraries = glob.glob(os.path.join(glob.escape(overlay), "nvidia", "*", "lib"))
        if libraries:
            variables["LD_LIBRARY_PATH"] = ":".join(filter(None, [os.environ.get("LD_LIBRARY_PATH"), *libraries]))
    for number, words in enumerate(imports):
        done = run([python, "-c", CHECK, overlay, *words], folder, **variables)
        if done.returncode != 0:
            return {"failed": number, "output": done.stdout[-20000:]}
    return {}


def attempt(request: dict[str, Any], folder: str) -> dict[str, Any]:
    imports = request["imports"]
    if not request["arguments"]:
        return first_failure(imports, sys.executable, "", folder)
    if request["installer"] in ("pip", "uv"):
        overlay = with_wheels(request, folder)
        return dict(first_failure(imports, sys.executable, overlay, folder), installed=distributions_in(overlay))
    prefix = with_conda(request, folder)
    try:
        site = os.path.join("lib", "python{}.{}".format(*sys.version_info), "site-packages")
        # What pip put into the environment is not in the copy.
        with open(os.path.join(prefix, site, "original.pth"), "w") as file:
            print(os.path.join(sys.prefix, site), file=file)
        answer = first_failure(imports, os.path.join(prefix, "bin", "python"), "", folder)
        return dict(answer, installed=distributions_in(os.path.join(prefix, site)))
    finally:
        forget(request["installer"], prefix)


def stop_with_parent() -> None:
    """Ctrl-C reaches only checkfail, since this is a process group of its own."""
    parent = os.getppid()
    while os.getppid() == parent:
        time.sleep(0.2)
    os.killpg(0, signal.SIGTERM)


def main() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    threading.Thread(target=stop_with_parent, daemon=True).start()
    lock = os.path.join(sys.prefix, ".lock")  # uv makes this even for a dry run.
    had_lock = os.path.exists(lock)
    with tempfile.TemporaryDirectory(prefix="checkfail-try-") as folder:
        try:
            answer = attempt(json.loads(sys.argv[1]), folder)
        except Refused as refusal:
            answer = {"refused": True, "output": str(refusal)[-8000:]}
        finally:
            if not had_lock and os.path.exists(lock):
                os.remove(lock)
    with open(3, "w") as channel:
        json.dump(answer, channel)


main()
