"""The Action's steps, and the shell steps of the recipes in docs/ci.md."""

import re

import pytest
import yaml
from support import BIN, CHECKFAIL, CHECKOUT, CPU_BUILD, FILL_DISK, OUTAGE, TOKEN, run, traceback

ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
PAGE = (CHECKOUT / "docs/ci.md").read_text()
RETRYING, AFTERWARDS, GITLAB, KUBERNETES = map(yaml.safe_load, re.findall(r"(?s)```yaml\n(.*?)```", PAGE))
PATH = f"{BIN}:/usr/bin:/bin"
SUMMARY_LIMIT = 1024 * 1024


class Runner:
    """Runs steps as GitHub's runner does, and finds workflow commands as it does."""

    def __init__(self, folder):
        self.workspace = folder / "work"
        self.workspace.mkdir()
        self.summary, self.output = folder / "summary", folder / "output"
        self.summary.touch()
        self.variables = {
            "PATH": PATH,
            "GITHUB_ACTION_PATH": str(CHECKOUT),
            "GITHUB_WORKSPACE": str(self.workspace),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            "GITHUB_OUTPUT": str(self.output),
            "RUNNER_TEMP": str(folder),
        }

    def shell(self, script, **variables):
        self.output.write_text("")
        ran = run("bash", "-eo", "pipefail", "-c", script, cwd=self.workspace, **self.variables, **variables)
        lines = re.split("[\r\n]", ran.stdout + "\n" + ran.stderr)
        self.commands = [line for line in lines if line.lstrip().startswith("::") or "##[" in line]
        self.outputs = dict(line.split("=", 1) for line in self.output.read_text().split("\n") if line)
        return ran

    def action(self, **inputs):
        inputs = {name: it["default"] for name, it in ACTION["inputs"].items()} | {"program": str(CHECKFAIL)} | inputs
        [step] = [step for step in ACTION["runs"]["steps"] if step.get("id") == "diagnose"]
        return self.shell(
            step["run"], **{name: inputs[re.search(r"inputs\.(\w+)", it)[1]] for name, it in step["env"].items()}
        )


@pytest.fixture
def runner(tmp_path):
    return Runner(tmp_path)


def test_a_failed_step_gets_a_summary_and_an_annotation(runner):
    (runner.workspace / "src").mkdir()
    (runner.workspace / "src/a,b.py").write_text(f"import sys\n{FILL_DISK}\n")
    assert runner.action(run="cd src\npython a,b.py || exit 7").returncode == 7
    [annotation] = runner.commands
    assert annotation.startswith("::error file=src/a%2Cb.py,line=2,title=checkfail%3A resource.disk-full::cause (")
    assert "%0Afix: " in annotation
    assert runner.summary.read_text().startswith("\n### Cause (")
    assert runner.outputs.keys() == ACTION["outputs"].keys()
    assert (runner.outputs["cause"], runner.outputs["retry"]) == ("resource.disk-full", "false")


def test_a_step_that_succeeds_is_left_alone(runner):
    ran = runner.action(run="echo fine")
    assert (ran.returncode, ran.stdout, ran.stderr, runner.summary.read_text()) == (0, "fine\n", "", "")


@pytest.mark.parametrize(
    ("file", "place"),
    [
        ("/app/pkg/train.py", "file=pkg/train.py,line=2,"),
        ("train.py", "file=pkg/train.py,line=2,"),
        ("/etc/passwd", ""),
        ("../summary", ""),
        ("/app/gone.py", ""),
    ],
)
def test_an_annotation_names_only_a_file_of_the_repository(runner, file, place):
    (runner.workspace / "pkg").mkdir()
    (runner.workspace / "pkg/train.py").touch()
    (runner.workspace / "job.log").write_text(traceback(CPU_BUILD, file))
    assert runner.action(log="job.log").returncode == 0
    assert runner.commands[0].startswith(f"::error {place}title=")


def test_log_text_never_becomes_a_command(runner):
    forged = f"::error::a\r::add-mask::b\n \u3000::stop-commands::c\n##[error]d %0A::warning::e <img src=x> {TOKEN}"
    logs = {
        "--help.log": traceback(
            f"FileNotFoundError: [Errno 2] No such file or directory: '::set-output ##[x]'\n{forged}"
        ),
        "##[error]tests.log": "= FAILURES =\n___ ::error::name ##[group] ___\nE   ValueError: ##[error]x\n",
    }
    for name, text in logs.items():
        (runner.workspace / name).write_text(text)
    for pattern, count in (("--help.log", 1), ("*.log", 2)):
        ran = runner.action(log=pattern)
        assert len(runner.commands) == count
        assert all(
            re.fullmatch(r"::error title=checkfail%3A [\w.-]+::[^#]*(#(?!#\[)[^#]*)*", it) for it in runner.commands
        )
        assert TOKEN not in ran.stdout + runner.summary.read_text()
    (runner.workspace / "##[error]\n::error::.bin").write_bytes(bytes(range(32)) * 99)
    assert runner.action(log="*.bin").returncode == 2
    assert not [it for it in runner.commands if "error" in it]


@pytest.mark.parametrize("room", [0, 20, 700, 20000])
def test_the_summary_stays_within_its_limit(runner, room):
    tests = "".join(
        f"___ test_{n} ___\nE   assert {'x' * 900}\n\ntest_a.py:{n}: AssertionError\n" for n in range(1, 400)
    )
    (runner.workspace / "tests.log").write_text(tests)
    runner.summary.write_text("x" * (SUMMARY_LIMIT - room))
    assert runner.action(log="tests.log").returncode == 0
    summary = runner.summary.read_bytes()
    assert len(summary) <= SUMMARY_LIMIT
    assert (b"399 tests failed" in summary) == (room >= 700)
    assert summary.count(b"```") % 2 == 0
    assert len(runner.commands) == 10


def test_a_missing_log_does_not_hide_the_jobs_own_failure(runner):
    assert runner.action(log="logs/*.log\n$(touch ran)").returncode == 0
    assert runner.commands == ["::warning::checkfail found no file that the input log names"]
    assert not (runner.workspace / "ran").exists()


def fail_once(folder, statement):
    script = f"import os\nif not os.path.exists('tried'):\n    open('tried', 'w')\n    {statement}\n"
    (folder / "train.py").write_text(script)


@pytest.mark.parametrize(("statement", "status"), [(OUTAGE, 0), ("typo", 1)])
def test_githubs_recipe_retries_infrastructure_only(runner, statement, status):
    fail_once(runner.workspace, statement)
    *_, first, second = RETRYING["jobs"]["train"]["steps"]
    assert runner.action(**first["with"]).returncode == 1
    assert second["env"] == {"RETRY": "${{ steps.first.outputs.retry }}"}
    assert runner.shell(second["run"], RETRY=runner.outputs["retry"]).returncode == status


def test_githubs_recipe_for_a_test_run(runner):
    (runner.workspace / "test_a.py").write_text(f"def test_a():\n    {FILL_DISK}\ndef test_b():\n    assert 0\n")
    *_, tests, diagnosis = AFTERWARDS["jobs"]["test"]["steps"]
    assert runner.shell(tests["run"]).returncode == 1
    assert runner.action(**diagnosis["with"]).returncode == 0
    assert [re.search(r"file=(.*?),line=(\d+)", it).groups() for it in runner.commands] == [
        ("test_a.py", "2"),
        ("test_a.py", "4"),
    ]


@pytest.mark.parametrize(
    ("statement", "retried", "failed"), [(OUTAGE, True, True), ("typo", False, True), ("pass", False, False)]
)
def test_gitlabs_and_kubernetes_recipes(tmp_path, statement, retried, failed):
    (tmp_path / "train.py").write_text(statement)
    job = GITLAB["train"]
    ran = run("sh", "-ec", "\n".join(job["script"]), cwd=tmp_path, PATH=PATH)
    assert (ran.returncode == job["retry"]["exit_codes"], ran.returncode != 0) == (retried, failed)

    [container] = KUBERNETES["spec"]["template"]["spec"]["containers"]
    rule = KUBERNETES["spec"]["podFailurePolicy"]["rules"][-1]
    assert (rule["action"], rule["onExitCodes"]["operator"]) == ("FailJob", "NotIn")
    ran = run(*container["command"], cwd=tmp_path, PATH=PATH)
    assert (ran.returncode in rule["onExitCodes"]["values"], ran.returncode != 0) == (retried, failed)
    assert ("fingerprint" in ran.stderr) == failed


def test_the_recipe_for_a_pod_that_has_ended(tmp_path):
    """kubectl is a mock, which prints what the real one would for a container that was killed."""
    kubectl = tmp_path / "kubectl"
    kubectl.write_text("#!/bin/sh\ncase $1 in logs) echo 'step 7 loss 0.5' ;; get) printf 137 ;; esac\n")
    kubectl.chmod(0o755)
    [script] = re.findall(r"(?s)```sh\n(pod=.*?)```", PAGE)
    assert "memory.host-exhausted" in run("sh", "-ec", script, PATH=f"{tmp_path}:{PATH}").stdout
