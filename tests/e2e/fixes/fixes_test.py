"""Package fixes, --try and the health check, with the real pip and uv and small wheels that are made here."""

import base64
import hashlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

CHECKFAIL = os.environ["CHECKFAIL"]
UV = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "checkfail/uv/bin"

# By name and version: the files, and what it requires.
WHEELS = {
    ("base", "1.0"): ({"base/__init__.py": "old = 1"}, []),
    ("base", "1.1"): ({"base/__init__.py": "old = 1"}, []),
    ("base", "1.2"): ({"base/__init__.py": "new = 1"}, []),
    ("base", "2.0"): ({"base/__init__.py": "new = 1", "base/core.py": "x = 1"}, []),
    ("capped", "1.0"): (
        {"capped/__init__.py": "from base import old"},
        ["base<1.2", "absent; sys_platform == 'win32'"],
    ),
    ("capped", "2.0"): ({"capped/__init__.py": "from base import new"}, ["base>=2"]),
    ("loose", "1.0"): ({"loose/__init__.py": "from base import old"}, ["base"]),
    ("modern", "1.0"): ({"modern/__init__.py": ""}, ["base>=2; python_version >= '3'"]),
    ("einops", "1.0"): ({"einops/__init__.py": ""}, ["base<2"]),
    ("einops", "0.9"): ({"einops/__init__.py": ""}, []),
    ("eye", "1.0"): ({"eye/__init__.py": "from eye.lens import wide", "eye/lens.py": "wide = 1"}, []),
    ("eye_lite", "0.5"): ({"eye/lens.py": "narrow = 1"}, []),
    ("numpy", "9.0"): ({"numpy/__init__.py": "import ctypes; assert not hasattr(ctypes.CDLL(None), 'stale')"}, []),
}


def make_wheel(folder, name, version, files, requires):
    info = f"{name}-{version}.dist-info"
    files = files | {
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        + "".join(f"Requires-Dist: {r}\n" for r in requires),
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    record = f"{info}/RECORD,,\n"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        for path, text in files.items():
            wheel.writestr(path, text)
            digest = base64.urlsafe_b64encode(hashlib.sha256(text.encode()).digest()).decode().rstrip("=")
            record += f"{path},sha256={digest},{len(text)}\n"
        wheel.writestr(f"{info}/RECORD", record)


def setUpModule():
    global SHARED
    folder = tempfile.TemporaryDirectory()
    unittest.addModuleCleanup(folder.cleanup)
    SHARED = Path(folder.name)
    (SHARED / "wheels").mkdir()
    for (name, version), (files, requires) in WHEELS.items():
        make_wheel(SHARED / "wheels", name, version, files, requires)
    subprocess.run([sys.executable, "-m", "venv", SHARED / "with-pip"], check=True)
    if not (UV / "uv").exists():
        subprocess.run(
            [SHARED / "with-pip/bin/python", "-m", "pip", "install", "-q", "--target", UV.parent, "uv"], check=True
        )


class Environment(unittest.TestCase):
    installer = "pip"

    def setUp(self):
        self.work = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        (self.work / "tmp").mkdir()
        self.variables = {
            "PATH": f"{self.work}/.venv/bin:{UV if self.installer == 'uv' else '/nowhere'}:/usr/bin:/bin",
            "HOME": str(self.work / "home"),
            "TMPDIR": str(self.work / "tmp"),
            "PIP_NO_INDEX": "1",
            "PIP_FIND_LINKS": str(SHARED / "wheels"),
            "UV_CONFIG_FILE": str(self.work / "offline.toml"),
        }
        (self.work / "offline.toml").write_text(f'no-index = true\nfind-links = ["{SHARED}/wheels"]\n')
        if self.installer == "pip":
            shutil.copytree(SHARED / "with-pip", self.work / ".venv", symlinks=True)
        else:
            self.shell(f"uv venv -q -p {sys.executable} .venv", 0)
        self.site = next(self.work.glob(".venv/lib/*/site-packages"))

    def shell(self, script, status=None):
        done = subprocess.run(
            ["bash", "-c", script], cwd=self.work, env=self.variables, capture_output=True, text=True, check=False
        )
        if status is not None:
            self.assertEqual(done.returncode, status, f"{script}\n{done.stdout}{done.stderr}")
        return done

    def pip(self, arguments):
        return self.shell(f"{'uv pip' if self.installer == 'uv' else 'python -m pip'} {arguments}", 0)

    def crash(self, program, packages="", options="", before=":"):
        if packages:
            self.pip(f"install --no-deps {packages}")
        (self.work / "main.py").write_text(program)
        self.shell(f"{before}; python -B main.py 2>crash.log", 1)
        return json.loads(self.shell(f"{before}; {CHECKFAIL} --format json {options} crash.log", 0).stdout)

    def assert_cures(self, report, before=":"):
        self.shell(f"{before}; {report['causes'][0]['fixes'][0]['command']} && python main.py", 0)
        self.pip("check")

    def contents(self):
        return {path: path.is_file() and path.read_bytes() for path in (self.work / ".venv").rglob("*")}

    def health(self, before=":"):
        report = json.loads(self.shell(f"{before}; {CHECKFAIL} probe --format json packages imports host", 0).stdout)
        return {probe["id"]: probe for probe in report["probes"]} | {cause["id"]: cause for cause in report["causes"]}


class WithPip(Environment):
    def test_the_dependency_moves_into_range_without_any_option(self):
        report = self.crash("import capped", "capped==1.0 base==2.0")
        self.assertIn("capped 1.0 requires base<1.2, and 2.0 is installed", report["headline"])
        self.assertEqual(report["causes"][0]["fixes"][0]["command"].startswith("uv pip"), self.installer == "uv")
        self.assert_cures(report)

    def test_the_requirer_moves_if_another_package_holds_the_dependency(self):
        report = self.crash("import capped", "capped==1.0 base==2.0 modern", "--probe")
        self.assertEqual(report["causes"][0]["confidence"], "confirmed")
        self.assert_cures(report)

    def test_a_new_package_does_not_push_an_installed_one_out(self):
        self.assert_cures(self.crash("import einops", "base==2.0 modern", "--probe"))

    def test_lost_files_are_put_back(self):
        self.pip("install base==2.0")
        (self.site / "base/core.py").unlink()
        self.assert_cures(self.crash("import base.core"))

    def test_one_of_two_packages_that_share_files_is_kept(self):
        self.pip("install eye")
        self.assert_cures(self.crash("import eye", "eye_lite"))

    def test_try_goes_on_to_a_fix_that_works_and_changes_nothing(self):
        self.pip("install loose base==2.0")
        for compiled in self.site.rglob("__pycache__"):
            shutil.rmtree(compiled)
        before = self.contents()
        report = self.crash("import loose", options="--try")
        self.assertEqual(self.contents(), before)
        self.assertEqual([path for path in (self.work / "tmp").iterdir() if path.is_dir()], [])
        self.assertIn("with base 1.1, `import loose` works", report["causes"][0]["fixes"][0]["tried"])
        self.assertIn("base==1.1", report["causes"][0]["fixes"][0]["command"])
        self.assertIn("dropped what did not work", " ".join(report["notes"]))
        self.assert_cures(report)

    def test_try_without_a_network_gives_the_untried_fix(self):
        with socket.socket() as closed:
            closed.bind(("127.0.0.1", 0))
            index = f"http://127.0.0.1:{closed.getsockname()[1]}"
            offline = f"unset PIP_NO_INDEX PIP_FIND_LINKS UV_CONFIG_FILE; export PIP_INDEX_URL={index} UV_INDEX_URL={index} UV_HTTP_RETRIES=0"
            report = self.crash("import capped", "capped==1.0 base==2.0", "--try", offline)
        self.assertIn("there is no network", " ".join(report["notes"]))
        self.assertIsNone(report["causes"][0]["fixes"][0]["tried"])
        self.assert_cures(report)


class WithUv(WithPip):
    installer = "uv"


class Anywhere(Environment):
    installer = "uv"

    def test_a_requirements_file_that_would_undo_the_fix_is_named(self):
        (self.work / "requirements.txt").write_text("base==2.0  # pinned\r\ncapped\r\n")
        report = self.crash("import capped", "capped==1.0 base==2.0")
        self.assertIn("requirements.txt asks for base==2.0", report["causes"][0]["fixes"][0]["warning"])

    def test_an_unrelated_conflict_explains_nothing(self):
        report = self.crash("import base; base.missing", "modern base==1.1", "--probe")
        self.assertNotIn("modern", report["headline"])

    def test_a_log_from_another_environment_gets_nothing_of_this_one(self):
        self.crash("import capped", "capped==1.0 base==2.0")
        report = self.shell(f"sed s,.venv,other, crash.log | {CHECKFAIL} --try", 0).stdout
        self.assertNotIn("base<1.2", report)
        self.assertIn("--try tested nothing", report)

    def test_a_file_that_hides_a_module_is_renamed_and_never_run(self):
        (self.work / "random.py").write_text("open('ran', 'w')")
        self.assertIn("random.py", self.health()["program.error"]["fixes"][0]["command"])
        self.assertFalse((self.work / "ran").exists())
        self.assert_cures(self.crash("import tempfile"))

    def test_a_module_of_the_project_is_put_on_the_path(self):
        (self.work / "src/mine").mkdir(parents=True)
        (self.work / "src/mine/__init__.py").touch()
        self.assert_cures(self.crash("import mine", options="--probe"))

    def test_a_preloaded_library_that_breaks_an_import_is_found(self):
        self.shell(
            "echo 'int stale;' | gcc -shared -x c - -o stale.so && echo 'int fine;' | gcc -shared -x c - -o fine.so", 0
        )
        preload = f"export LD_PRELOAD={self.work}/fine.so:{self.work}/stale.so"
        report = self.crash("import numpy", "numpy", "--probe", preload)
        self.assertEqual(report["causes"][0]["fixes"][0]["command"], f"export LD_PRELOAD={self.work}/fine.so")
        self.assertEqual(self.health(preload)["imports"]["observations"]["imports.variable"], "LD_PRELOAD")
        self.assertEqual(self.health()["imports"]["status"], "passed")
        self.assertEqual(self.health("export LD_PRELOAD=/no/such.so")["host"]["status"], "failed")

    def test_a_ulimit_explains_a_failed_allocation(self):
        limit = "ulimit -S -v 900000"
        report = self.crash("bytes(1 << 30)", options="--probe", before=limit)
        self.assertIn("`ulimit -v`", report["headline"])
        self.assert_cures(report, limit)
        self.assertEqual(self.health(limit)["host"]["status"], "failed")

    def test_the_health_check_sees_what_is_wrong_with_the_packages(self):
        self.pip("install capped==1.0 eye")
        self.assertEqual(self.health()["packages"]["status"], "passed")
        self.pip("install --no-deps modern eye_lite")
        (self.site / "capped/__init__.py").unlink()
        seen = self.health()["packages"]["observations"]
        self.assertEqual(seen["packages.unmet"], "modern 1.0 requires base>=2, and 1.1 is installed")
        self.assertEqual(seen["packages.overlap"], "eye and eye-lite both installed eye/lens.py")
        self.assertEqual(seen["packages.gone"], "capped 1.0 has lost capped/__init__.py")

    def test_an_interrupted_try_leaves_nothing_behind(self):
        self.crash("import capped", "capped==1.0 base==2.0")
        (self.site / "capped/__init__.py").unlink()
        (self.site / "capped/__init__.py").write_text("import time; open('waiting', 'w'); time.sleep(600)")
        process = subprocess.Popen([CHECKFAIL, "--try", "crash.log"], cwd=self.work, env=self.variables)

        def wait_until(condition):
            deadline = time.monotonic() + 120
            while not condition() and time.monotonic() < deadline:
                time.sleep(0.05)
            self.assertTrue(condition())

        wait_until(lambda: list(self.work.glob("tmp/checkfail-try-*/waiting")))
        process.send_signal(signal.SIGINT)
        process.wait()
        wait_until(lambda: not list(self.work.glob("tmp/checkfail-try-*")))


if __name__ == "__main__":
    unittest.main()
