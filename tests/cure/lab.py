"""Runs the cases of cases.toml. docs/fixes.md describes the method."""

import json
import os
import queue
import re
import shlex
import shutil
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CHECKFAIL = ROOT / "build/release/bin/checkfail"
RESULTS = ROOT / "build/release/cure"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "checkfail/cure"
UV = CACHE / "tools/bin/uv"
FRAMEWORKS = ("torch", "jax", "tensorflow", "tensorflow-cpu", "onnxruntime")
NEEDED = {"default": 85, "try": 95}
CONDA_CREATE = [str(shutil.which("micromamba")), "create", "-qy", "--override-channels", "-c", "conda-forge"]


def prepare(pythons):
    for version in pythons:
        if not (CACHE / version / "bin/python").exists():
            subprocess.run([*CONDA_CREATE, "-p", CACHE / version, f"python={version}"], check=True)
    if not UV.exists():
        subprocess.run([CACHE / min(pythons) / "bin/python", "-m", "venv", CACHE / "tools"], check=True)
        subprocess.run([CACHE / "tools/bin/python", "-m", "pip", "install", "-q", "uv"], check=True)
    for name, program in (("uv", UV), ("conda", shutil.which("micromamba"))):
        shutil.rmtree(CACHE / f"path-{name}", ignore_errors=True)
        (CACHE / f"path-{name}").mkdir()
        (CACHE / f"path-{name}" / Path(program).name).symlink_to(program)


class Project:
    """A directory with a program and its broken environment. Only the case's own installer is on PATH."""

    def __init__(self, case, slot):
        self.case, self.folder = case, CACHE / f"slot{slot}"
        self.env = self.folder / ".venv"
        self.variables = {
            name: value for name, value in os.environ.items() if not re.match("PYTHON|LD_|CONDA|VIRTUAL", name)
        }
        self.variables |= {
            "PATH": f"{self.env}/bin:{CACHE}/path-{case['installer']}:/usr/bin:/bin",
            "PYTHONPYCACHEPREFIX": str(CACHE / "bytecode"),
        }

    def shell(self, script, check=False):
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=self.folder,
            env=self.variables,
            check=False,
            text=True,
            errors="replace",
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=3600,
        )
        if check and done.returncode != 0:
            raise RuntimeError(f"{script}\n{done.stdout[-1500:]}")
        return done

    def build(self):
        """uv fills the environments that are pip's too, since that takes a second where pip takes a minute."""
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir()
        case = self.case
        (self.folder / "main.py").write_text(case.get("program", "") + "\n")
        seed = "--seed" if case["installer"] == "pip" else ""
        create = f"{UV} venv -q --no-project {seed} -p {CACHE / case['python']}/bin/python .venv"
        if case["installer"] == "conda":
            create = f"{shlex.join(CONDA_CREATE)} --no-pyc -p {self.env} pip python={case['python']} {case['conda']}"
        self.shell(
            f"""set -e; {create}
            add() {{ {UV} pip install -q -p .venv "$@"; }}
            force() {{ add --no-deps "$@"; }}
            remove() {{ {UV} pip uninstall -q -p .venv "$@"; }}
            site=$(echo {self.env}/lib/python{case["python"]}/site-packages)
            {case.get("setup", "")}""",
            check=True,
        )

    def in_job(self, command, check=False):
        return self.shell(f"{self.case.get('shell', ':')}\n{command}", check)

    def state(self):
        """The unmet requirements as uv sees them, and the frameworks' versions."""
        checked = self.shell(f"{UV} pip check -p .venv").stdout
        listed = json.loads(self.shell(f"{UV} pip list -q -p .venv --format json", check=True).stdout)
        unmet = set(re.findall(r"The package `([\w.-]+)` requires `([\w.-]+)", checked))
        return unmet, {package["name"]: package["version"] for package in listed if package["name"] in FRAMEWORKS}

    def files(self):
        found = {}
        for folder, _, names in os.walk(self.env):
            for name in names:
                status = os.lstat(f"{folder}/{name}")
                found[f"{folder}/{name}"] = (status.st_size, status.st_mtime_ns, status.st_ino)
        return found


def first_command(report):
    fixes = report["causes"][0]["fixes"] if report["causes"] else []
    return (fixes[0]["command"] or "") if fixes else ""


def paste(project, command, log):
    """Returns "cured", "no" or "HARM: ..."."""
    if not command:
        return "no"
    unmet, frameworks = project.state()
    done = project.in_job(f"{command}\n{project.case['run']}")
    log.write_text(f"$ {command}\n{done.stdout}")
    now_unmet, now_frameworks = project.state()
    harms = [f"{requirer} lacks {name}" for requirer, name in sorted(now_unmet - unmet)]
    replaced = [name for name, version in frameworks.items() if now_frameworks.get(name) != version]
    harms += [f"{name} was replaced" for name in replaced if name != project.case.get("moves")]
    if "keeps" in project.case and project.in_job(f"python -c {shlex.quote(project.case['keeps'])}").returncode != 0:
        harms.append("what worked before fails")
    return "HARM: " + ", ".join(harms) if harms else "cured" if done.returncode == 0 else "no"


def run_case(name, case, slot):
    project, results = Project(case, slot), RESULTS / name
    results.mkdir(parents=True, exist_ok=True)
    project.build()
    crash = project.in_job(f"{CHECKFAIL} run --format json -- {case['run']}")
    if crash.returncode == 0:
        raise RuntimeError("the program does not fail")
    start = crash.stdout.rindex('{\n  "schema"')
    (results / "crash.log").write_text(crash.stdout[:start])
    (results / "default.json").write_text(crash.stdout[start:])

    before = project.files()
    tried = project.in_job(
        f"{CHECKFAIL} --try --format json --python .venv/bin/python {results}/crash.log", check=True
    ).stdout
    (results / "try.json").write_text(tried)
    changed = sorted(set(project.files().items()) ^ set(before.items()))

    commands = {"default": first_command(json.loads(crash.stdout[start:])), "try": first_command(json.loads(tried))}
    outcome = {"default": paste(project, commands["default"], results / "default.log")}
    if commands["try"] == commands["default"]:
        outcome["try"] = outcome["default"]
    else:
        project.build()
        outcome["try"] = paste(project, commands["try"], results / "try.log")
    if changed:
        outcome["try"] = f"HARM: --try changed {changed[0][0]}"
    return outcome


def main():
    cases = tomllib.loads((Path(__file__).parent / "cases.toml").read_text())
    if unknown := [name for name in sys.argv[1:] if name not in cases]:
        sys.exit(f"cure-lab: there is no case {unknown[0]}; give some of: {' '.join(cases)}")
    cases = {name: {"python": "3.12", "run": "python main.py"} | cases[name] for name in sys.argv[1:] or cases}
    prepare({case["python"] for case in cases.values()} | {"3.11"})
    slots = queue.SimpleQueue()
    for slot in range(2):
        slots.put(slot)

    def attempt(name):
        slot, began = slots.get(), time.monotonic()
        try:
            outcome = run_case(name, cases[name], slot)
        except (RuntimeError, ValueError, subprocess.TimeoutExpired) as error:
            outcome = dict.fromkeys(NEEDED, "NOT RUN")
            print(f"{name}: {error}", file=sys.stderr)
        finally:
            slots.put(slot)
        print(
            f"{name:28} {cases[name]['installer']:6} {time.monotonic() - began:4.0f} s  {outcome['default']:8} {outcome['try']}",
            flush=True,
        )
        return outcome

    print(f"{'case':28} {'':6} {'':6}  {'default':8} --try")
    with ThreadPoolExecutor(2) as pool:
        outcomes = list(pool.map(attempt, cases))
    passed = True
    for mode, needed in NEEDED.items():
        results = [outcome[mode] for outcome in outcomes]
        cured, harmed = results.count("cured"), sum(result.startswith("HARM") for result in results)
        print(
            f"{mode}: cured {cured} of {len(results)} ({100 * cured / len(results):.0f}%, needs {needed}%), harmed {harmed}"
        )
        passed = passed and 100 * cured >= needed * len(results) and harmed == 0 and "NOT RUN" not in results
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
