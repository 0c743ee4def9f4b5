"""The Python package, and its extension in a real Jupyter kernel."""

import gzip
import sys
from pathlib import Path

import checkfail
import pytest
from jupyter_client.manager import start_new_kernel
from support import CHECKFAIL, CHECKOUT, CPU_BUILD, FILL_DISK, run, traceback


def test_it_is_the_installed_package():
    assert Path(checkfail.__file__).is_relative_to(sys.prefix)
    assert Path(checkfail.__file__).with_name("py.typed").exists()


def test_text_and_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    log = traceback(CPU_BUILD + " \udcff")
    for name in ("run", "--help"):
        Path(name).write_bytes(gzip.compress(log.encode(errors="surrogateescape")))
    for source in (log, log.encode(errors="replace"), Path("run"), "run", "--help", tmp_path):
        result = checkfail.diagnose(source)
        assert (result.outcome, result.cause.id, result.cause.confidence) == ("diagnosed", "build.cpu-only", "likely")
        assert (result.origin.line, result.origin.user_frame.code, result.retry) == (4, "step()", False)
        assert str(result).startswith(result.headline)
    assert "nowhere" in checkfail.diagnose(log, rules="nowhere").error
    assert checkfail.diagnose(b"run").outcome == "no-failure"
    assert checkfail.diagnose("all is well", status=137).outcome != "no-failure"


def test_an_exception_is_checked_against_this_environment():
    with pytest.raises(ImportError) as raised:
        import a_module_that_nobody_has  # noqa: F401
    result = checkfail.diagnose(raised.value)
    assert (result.cause.id, result.cause.confidence) == ("python.module-missing", "confirmed")
    assert result.json["environment"]["python"] == sys.executable
    assert checkfail.diagnose(raised.value, crashed_here=False).cause.confidence != "confirmed"

    class Odd(Exception):
        def __str__(self):
            raise ValueError

    assert checkfail.diagnose(Odd()).outcome == "unrecognized"


@pytest.mark.parametrize(
    ("source", "reason"),
    [("my logs/missing.log", "cannot open it"), (None, "not NoneType"), (b"\0\1\2\3" * 99, "not text")],
)
def test_bad_input_is_a_result_and_not_an_exception(source, reason):
    result = checkfail.diagnose(source)
    assert (result.outcome, result.cause) == ("error", None)
    assert reason in result.error


def test_probe():
    report = checkfail.probe("packages")
    assert report.ok, str(report)
    assert [(probe.id, probe.status) for probe in report.probes] == [("packages", "passed")]
    assert "unknown probe" in checkfail.probe("--slurm").error
    assert not checkfail.probe("nothing").ok


def test_the_excepthook_follows_the_earlier_one_and_keeps_the_status():
    setup = "import sys, checkfail; sys.excepthook = lambda *_: print('earlier', file=sys.stderr); "
    setup += "checkfail.install_excepthook(); " * 2
    ran = run(sys.executable, "-c", setup + FILL_DISK)
    assert ran.returncode == 1
    assert ran.stderr.startswith("earlier\n\ncheckfail: cause (likely): A write failed")
    assert ran.stderr.count("checkfail: ") == 1
    assert run(sys.executable, "-c", setup + "typo").stderr == "earlier\n"


def test_the_commands_work_when_python_does_not(tmp_path):
    assert run(sys.executable, "-c", "pass", PYTHONHOME=str(tmp_path)).returncode != 0
    ran = run(CHECKFAIL, CHECKOUT / "corpus/pytorch-flattened-size.log", PYTHONHOME=str(tmp_path))
    assert ran.stdout.startswith("cause (likely): The inner dimensions")


@pytest.fixture(scope="module")
def cell(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernel")
    with pytest.MonkeyPatch.context() as patch:
        for name in ("JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"):
            patch.setenv(name, str(folder))
        manager, client = start_new_kernel(startup_timeout=300, cwd=folder)

    def execute(code):
        """Returns the reply's status, and what the cell shows."""
        messages = []
        reply = client.execute_interactive(code, output_hook=messages.append, timeout=300)
        shown = [
            (it["msg_type"], it["content"]) for it in messages if it["msg_type"] not in ("status", "execute_input")
        ]
        return reply["content"]["status"], shown

    assert execute("%load_ext checkfail") == ("ok", [])
    yield execute
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_the_diagnosis_follows_a_failed_cells_traceback(cell):
    status, [(first, error), (second, display)] = cell("import a_module_that_nobody_has")
    assert (status, first, error["ename"], second) == ("error", "error", "ModuleNotFoundError", "display_data")
    assert display["data"]["text/plain"].startswith("checkfail: cause (confirmed): ")
    assert "fix:" in display["data"]["text/plain"]


def test_an_errors_text_is_not_rendered(cell):
    _, [_, (_, display)] = cell("open('/nowhere/<img src=x>\\x1b[31m')")
    assert list(display["data"]) == ["text/plain"]
    assert "\x1b" not in display["data"]["text/plain"]


@pytest.mark.parametrize(
    "code",
    [
        "typo",
        "1 / 0",
        "1 +",
        "[][0]",
        "int('x')",
        "assert 1 > 2",
        "raise KeyboardInterrupt",
        "raise RuntimeError('my own')",
    ],
)
def test_it_is_quiet_where_the_traceback_says_it_all(cell, code):
    status, shown = cell(code)
    assert (status, [kind for kind, _ in shown]) == ("error", ["error"])


def test_it_leaves_the_kernel_as_it_was(cell):
    assert cell("kept = 6 * 7") == ("ok", [])
    cell("%reload_ext checkfail")
    assert [kind for kind, _ in cell(FILL_DISK)[1]] == ["error", "display_data"]
    _, [(_, result)] = cell("import sys; kept, sys.last_value.errno")
    assert result["data"]["text/plain"] == "(42, 28)"
    cell("%unload_ext checkfail")
    assert [kind for kind, _ in cell(FILL_DISK)[1]] == ["error"]
    cell("%load_ext checkfail")
