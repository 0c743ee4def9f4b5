"""Installs one release of a package, with the dependencies of its own day."""

import shutil
import subprocess
import threading
from datetime import datetime, timedelta
from pathlib import Path

from index import Release
from packages import Package

# From each date on: the Python, and the PyTorch for packages that need one.
ERAS = (
    ("2000", "3.10", "1.13"),
    ("2023-06", "3.11", "2.1"),
    ("2024-06", "3.12", "2.5"),
    ("2025-06", "3.12", "2.9"),
    ("2026-06", "3.12", "2.13"),
)
conda_lock = threading.Lock()


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, capture_output=True, text=True, stdin=subprocess.DEVNULL)


def conda_create(folder: Path, *specs: str) -> Path:
    with conda_lock:
        if not (folder / "bin/python").exists():
            run(
                "micromamba",
                "create",
                "-qy",
                "--no-pyc",
                "-p",
                folder,
                "--override-channels",
                "-c",
                "conda-forge",
                *specs,
            )
    return folder / "bin/python"


def install(package: Package, release: Release, series: str, work: Path) -> Path:
    """Returns the interpreter. A package's releases share an environment, which spares compiling its dependencies."""
    _, python, torch = max(era for era in ERAS if era[0] <= release.uploaded)
    if package.conda:
        shutil.rmtree(work / package.name, ignore_errors=True)
        with conda_lock:
            run("micromamba", "clean", "-qy", "--tarballs", "--packages")
        try:
            return conda_create(work / package.name / "conda", f"{package.conda}={series}.*=*cpu*", "python<3.14")
        except subprocess.CalledProcessError:
            pass  # conda-forge skipped this series.

    folder = work / package.name / f"{python}-{torch}"
    options = []
    if package.conda or package.wheel:
        options = ["--no-cache"]  # Each release takes gigabytes.
    if package.on_torch:
        base = conda_create(
            work / f"torch-{torch}", f"python={python}", f"pytorch={torch}.*=cpu*", "torchvision=*=cpu*"
        )
        (work / "torch.txt").write_text("torch\ntorchvision\n")
        options = ["--excludes", str(work / "torch.txt")]
    else:
        base = conda_create(work / f"python-{python}", f"python={python}")
    if not folder.exists():
        run("uv", "venv", "--no-project", "--system-site-packages", "--python", base, folder)
    cutoff = datetime.fromisoformat(release.uploaded) + timedelta(days=3)
    wanted = [f"{package.wheel or package.name}=={release.version}", *package.extras]
    if package.on_torch:
        wanted.append("setuptools")  # Older releases import pkg_resources without requiring it.
    if package.name == "jax":
        wanted.append(f"jaxlib<={release.version}")  # Until 0.4.30 it was only an extra.
    if package.name == "torchaudio":
        wanted.append("torch")
    run("uv", "pip", "install", "-p", folder, "--upgrade", "--exclude-newer", cutoff.isoformat(), *options, *wanted)
    return folder / "bin/python"
