"""Real runs of pytest and unittest: their output, their JUnit files, and the plug-in."""

import os
import re
import sys

import pytest
from support import BIN, CHECKFAIL, FILL_DISK, report_of, run

SUITE = f'''
import logging, subprocess, sys, unittest, pytest

def save():
    """Never raises. RuntimeError: CUDA error: out of memory"""
    {FILL_DISK}

@pytest.fixture
def model():
    import a_module_that_nobody_has

@pytest.mark.parametrize("name", ["a b", "c::d - e"])
def test_save(name):
    save()

class TestNet:
    def test_save_too(self):
        save()

    def test_accuracy(self):
        logging.error("CUDA out of memory; retrying with a smaller batch")
        assert 0.5 > 0.9

def test_model(model):
    pass

def test_child():
    subprocess.run([sys.executable, "child.py"], check=True)

def test_passes():
    print("RuntimeError: CUDA error: device-side assert triggered")

@pytest.mark.skip(reason="RuntimeError: No CUDA GPUs are available")
def test_skipped():
    pass

@pytest.mark.xfail(reason="CUDA out of memory")
def test_expected():
    raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
'''
SAVES = ["test_a.py::test_save[a b]", "test_a.py::test_save[c::d - e]", "test_a.py::TestNet::test_save_too"]
BY_CAUSE = {
    "resource.disk-full": sorted(SAVES),
    "program.error": ["test_a.py::TestNet::test_accuracy"],
    "python.module-missing": ["test_a.py::test_model"],
    "build.cpu-only": ["test_a.py::test_child"],
}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "test_a.py").write_text(SUITE)
    (tmp_path / "child.py").write_text("raise AssertionError('Torch not compiled with CUDA enabled')")
    return tmp_path


def run_pytest(folder, *arguments, **variables):
    return run(BIN / "pytest", *arguments, cwd=folder, **variables)


def by_cause(report):
    return {group["causes"][0]["id"]: sorted(group["tests"]) for group in report["test_groups"]}


@pytest.mark.parametrize(
    "options", ["", "-q", "-v --tb=short", "--tb=native", "-rA --xfail-tb --showlocals", "--color=yes", "-n2"]
)
def test_failures_are_grouped_by_cause_and_named(project, options):
    report = report_of(stdin=run_pytest(project, *options.split()).stdout)
    assert by_cause(report) == BY_CAUSE
    assert report["headline"] == "6 tests failed, with 4 different errors"
    assert report["causes"][0]["id"] == "resource.disk-full"
    assert report["origin"]["user_frame"]["line"] == 6
    assert report["origin"]["user_frame"]["code"] == FILL_DISK
    child = next(group for group in report["test_groups"] if group["tests"] == ["test_a.py::test_child"])
    assert child["causes"][0]["confidence"] == "possible"


def test_a_runners_log_of_any_size_reads_the_same(project):
    output = (
        "Collecting a package\n" * 50000 + run_pytest(project).stdout + "##[error]Process completed with exit code 1.\n"
    )
    log = re.sub(r"(?m)^", "2026-03-01T10:00:00.1234567Z ", output).replace("\n", "\r\n")
    assert by_cause(report_of("--status=1", stdin=log)) == BY_CAUSE


@pytest.mark.parametrize("style", ["line", "no"])
def test_the_summary_is_enough_without_tracebacks(project, style):
    report = report_of(stdin=run_pytest(project, f"--tb={style}", "-k", "save", CI="true").stdout)
    assert by_cause(report) == {"resource.disk-full": sorted(SAVES)}


@pytest.mark.parametrize("options", ["-s -v", "-q -s", "-rA --xfail-tb"])
def test_skips_and_expected_failures_are_no_failures(project, options):
    ran = run_pytest(project, *options.split(), "-k", "passes or skipped or expected", "--junitxml=junit.xml")
    assert ran.returncode == 0
    assert report_of(stdin=ran.stdout)["outcome"] == "no-failure"
    assert report_of(project / "junit.xml")["outcome"] == "no-failure"


def test_only_the_same_command_takes_a_failure_back(project):
    failed, passed = (run_pytest(project, "-k", name).stdout for name in ("save", "passes"))
    assert by_cause(report_of(stdin=f"+ pytest tests/unit\n{failed}+ pytest tests/slow\n{passed}")) == {
        "resource.disk-full": sorted(SAVES)
    }
    again = report_of(stdin=f"+ pytest tests/unit\n{failed}+ pytest tests/unit\n{passed}")
    assert again["outcome"] == "no-failure"
    assert "an earlier run failed" in again["headline"]


def test_a_crash_after_the_tests_is_reported_too(project):
    later = run(sys.executable, "-c", "bytearray(1 << 60)").stderr
    report = report_of(stdin=run_pytest(project, "-k", "save").stdout + later)
    assert by_cause(report) == {"resource.disk-full": sorted(SAVES), "memory.host-exhausted": []}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_junit_file(project, encoding):
    run_pytest(project, "--junitxml=junit.xml", "-o", "junit_logging=all")
    file = project / "junit.xml"
    file.write_text(file.read_text(), encoding=encoding, newline="\r\n")
    report = report_of(file)
    assert {cause: len(tests) for cause, tests in by_cause(report).items()} == {
        cause: len(tests) for cause, tests in BY_CAUSE.items()
    }
    assert "test_a.TestNet.test_save_too" in report["tests"]
    assert "No space left" in file.read_text(encoding=encoding).splitlines()[report["origin"]["line"] - 1]


def test_unittest(tmp_path):
    (tmp_path / "test_u.py").write_text(f'''
import unittest
class Suite(unittest.TestCase):
    def test_save(self):
        """Saves. ValueError: never."""
        for index in range(2):
            with self.subTest(index=index):
                {FILL_DISK}
    def test_equal(self):
        self.assertEqual(1, 2)
    @unittest.skip("RuntimeError: No CUDA GPUs are available")
    def test_skipped(self): pass
    @unittest.expectedFailure
    def test_expected(self): raise MemoryError
''')
    (tmp_path / "test_v.py").write_text("import a_module_that_nobody_has")
    assert by_cause(report_of(stdin=run(sys.executable, "-m", "unittest", "-v", cwd=tmp_path).stderr)) == {
        "resource.disk-full": ["test_u.Suite.test_save (index=0)", "test_u.Suite.test_save (index=1)"],
        "program.error": ["test_u.Suite.test_equal"],
        "python.module-missing": ["unittest.loader._FailedTest.test_v"],
    }
    passed = run(sys.executable, "-m", "unittest", "-v", "-k", "skipped", "-k", "expected", "test_u", cwd=tmp_path)
    assert report_of(stdin=passed.stderr)["outcome"] == "no-failure"


@pytest.mark.parametrize("options", ["", "--tb=native", "--tb=no"])
def test_what_a_test_expected_is_not_its_error(tmp_path, options):
    (tmp_path / "test_a.py").write_text("""
import unittest, pytest
LOST = "CUDA error: uncorrectable ECC error encountered"
def test_text():
    assert LOST in "all good"
def test_labelled():
    assert LOST == "all good", "the log"
def test_match():
    with pytest.raises(RuntimeError, match=LOST):
        raise RuntimeError("something else")
class Suite(unittest.TestCase):
    def test_in(self):
        self.assertIn(LOST, "all good")
""")
    report = report_of(stdin=run_pytest(tmp_path, *options.split(), CI="true").stdout)
    assert report["headline"] == "4 tests failed, with 4 different errors"
    assert {cause["id"] for group in report["test_groups"] for cause in group["causes"][:1]} <= {"program.error"}


def test_a_childs_log_in_an_assertion_and_doctests(tmp_path):
    (tmp_path / "test_a.py").write_text("""
import subprocess, sys
def test_child():
    done = subprocess.run([sys.executable, "-c", "bytearray(1 << 60)"], capture_output=True, text=True)
    assert done.returncode == 0, "".join(f"[rank1]: {line}" for line in done.stderr.splitlines(True))
def add():
    '>>> 1 + 2\\n4'
def load():
    '>>> import a_module_that_nobody_has'
""")
    output = run_pytest(tmp_path, "--doctest-modules", "--junitxml=junit.xml").stdout
    groups = {group["tests"][0].split("::")[1]: group for group in report_of(stdin=output)["test_groups"]}
    assert groups["test_child"]["causes"][0]["id"] == "memory.host-exhausted"
    assert groups["test_child"]["origin"]["rank"] == 1
    assert groups["test_a.load"]["causes"][0]["id"] == "python.module-missing"
    assert groups["test_a.add"]["origin"]["message"] == "DocTestFailure: Expected: 4 Got: 3"


def test_ctests_junit_file(tmp_path):
    (tmp_path / "CTestTestfile.cmake").write_text(f'add_test(big {sys.executable} -c "bytearray(1 << 60)")')
    run("ctest", "--output-junit", "junit.xml", cwd=tmp_path, PATH=os.environ["PATH"])
    assert by_cause(report_of(tmp_path / "junit.xml")) == {"memory.host-exhausted": ["big"]}


@pytest.mark.parametrize(
    "options", ["--output-on-failure", "--verbose -j3", "--output-on-failure --repeat until-pass:2"]
)
def test_ctests_console_output(tmp_path, options):
    (tmp_path / "test_a.py").write_text("def test_inner():\n    import a_module_that_nobody_has\n")
    (tmp_path / "CTestTestfile.cmake").write_text(f"""
add_test(passes echo "RuntimeError: CUDA error: uncorrectable ECC error encountered")
add_test(big {sys.executable} -c "bytearray(1 << 60)")
add_test(native {sys.executable} -c "import ctypes; ctypes.string_at(0)")
add_test(suite {BIN}/pytest -q test_a.py)
add_test(flaky sh -c "test -e once || (touch once; echo 'a.cpp:4: FAILED:'; exit 1)")
""")
    output = run("ctest", *options.split(), cwd=tmp_path, PATH=os.environ["PATH"]).stdout
    groups = {group["tests"][0]: group for group in report_of(stdin=output)["test_groups"]}
    if "--repeat" not in options:
        assert groups.pop("flaky")["origin"]["message"] == "a.cpp:4: FAILED:"
    assert {test: group["causes"][0]["id"] for test, group in groups.items()} == {
        "big": "memory.host-exhausted",
        "native": "native.memory-error",
        "test_a.py::test_inner": "python.module-missing",
    }


def test_a_worker_that_segfaults(tmp_path):
    (tmp_path / "test_a.py").write_text("import ctypes\ndef test_native():\n    ctypes.string_at(0)\n")
    ran = run("sh", "-c", f"{BIN}/pytest -n1 --checkfail 2>&1", cwd=tmp_path)
    assert ran.returncode == 1
    assert "failed:  test_a.py::test_native" in ran.stdout
    report = report_of(stdin=ran.stdout)
    assert by_cause(report) == {"native.memory-error": ["test_a.py::test_native"]}
    assert report["origin"]["user_frame"]["line"] == 3


@pytest.mark.parametrize("options", ["", "-n2", "--tb=line"])
def test_the_plugin_adds_the_groups_to_the_summary(project, options):
    ran = run_pytest(project, "--checkfail", *options.split())
    section = re.search(r"(?s)=+ checkfail =+\n(.*?)\n===", ran.stdout)[1]
    assert ran.returncode == 1
    assert section.startswith("6 tests failed, with 4 different errors\n\ncause (likely): A write failed")
    assert all(test in section for tests in BY_CAUSE.values() for test in tests)
    assert re.search(r"cause \(confirmed\): .*a_module_that_nobody_has", section)


def test_the_plugin_does_nothing_unless_asked(project):
    (project / "test_b.py").write_text("import sys\ndef test_it(): assert 'checkfail' not in sys.modules")
    assert run_pytest(project, "test_b.py").returncode == 0
    assert "= checkfail =" not in run_pytest(project).stdout
    passing = run_pytest(project, "--checkfail", "test_b.py")
    assert passing.returncode == 0
    assert "= checkfail =" not in passing.stdout


def test_the_plugin_survives_a_program_that_cannot_run(project):
    CHECKFAIL.chmod(0o644)
    try:
        ran = run_pytest(project, "--checkfail")
    finally:
        CHECKFAIL.chmod(0o755)
    assert ran.returncode == 1
    assert "checkfail could not run" in ran.stdout
    assert "5 failed, 1 passed" in ran.stdout
