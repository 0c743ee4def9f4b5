"""Runs the built programs, which are in the folder that PROGRAMS names."""

import hashlib
import hmac
import http.client
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
import unittest
import venv
from pathlib import Path

from github_mock import TOKEN, GitHub

PROGRAMS = Path(os.environ["PROGRAMS"]).resolve()
SOURCE = Path(__file__).resolve().parents[3]
SECRET = "a secret for webhooks"


def traceback(error, file="/srv/job/train.py"):
    return f'```\nTraceback (most recent call last):\n  File "{file}", line 7, in train\n    step()\n{error}\n```\n'


TORCH = "/srv/env/lib/python3.10/site-packages/torch/cuda/__init__.py"
DECIDED = traceback("AssertionError: Torch not compiled with CUDA enabled", TORCH)  # build.cpu-only
UNDECIDED = traceback(
    "RuntimeError: Attempting to deserialize object on a CUDA device but torch.cuda.is_available() is False.", TORCH
)
UNKNOWN = traceback("zoo.WombatError: the wombat has left the burrow")


def environment(**more):
    """Without a workflow's variables, a token or a proxy."""
    kept = {name: value for name, value in os.environ.items() if name == "PATH" or name.endswith("SAN_OPTIONS")}
    kept["TSAN_OPTIONS"] = f"{kept.get('TSAN_OPTIONS', '')} suppressions='{SOURCE}/tests/e2e/bot/threads.supp'"
    return {**kept, **more}


def run(program, *arguments, stdin="", cwd=None, **variables):
    command = [PROGRAMS / program, *map(str, arguments)]
    env = environment(**variables)
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, check=False, env=env, cwd=cwd, timeout=600
    )


def wait_for(condition, what, seconds=300):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.05)
    return result


def probe_report(folder, cuda, root="/srv/env"):
    """What the real probe says of an installed PyTorch that is built for this CUDA, or for the CPU if that is None."""
    venv.create(folder / "env", symlinks=True)
    package = next(folder.glob("env/lib/python*/site-packages")) / "torch"
    package.mkdir(exist_ok=True)
    (package / "version.py").write_text(f"__version__ = '2.1.0'\ncuda = {cuda!r}\n")
    python = folder / "env/bin/python"
    ran = run("checkfail", "probe", "framework.build", "--python", python, "--format", "json")
    assert "build.flavour" in ran.stdout, ran.stdout + ran.stderr
    # It stands for the environment that the tracebacks above are from.
    report = re.sub(r"/python3\.\d+/", "/python3.10/", ran.stdout.replace(str(folder / "env"), root))
    return f"```json\n{report}```\n"


def from_conda_forge(name, version):
    """The program's path. Without it the test is skipped, but CI must not pass by skipping."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "checkfail" / f"{name}-{version}"
    if not (cache / ".ready").exists():
        conda = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
        shutil.rmtree(cache, ignore_errors=True)
        cache.parent.mkdir(parents=True, exist_ok=True)
        flags = ["--quiet", "--yes", "--override-channels", "--channel", "conda-forge", "--no-deps", "--prefix", cache]
        if not conda or subprocess.run([conda, "create", *flags, f"{name}={version}"], check=False).returncode != 0:
            print(f"skipped: {name} could not be had from conda-forge with micromamba, mamba or conda")
            sys.exit(1 if os.environ.get("CI") == "true" else 77)
        (cache / ".ready").touch()
    return cache / "bin" / name


class Server:
    """`checkfail-bot serve` on a free port of the loopback interface."""

    def __init__(self, case, *arguments, token=TOKEN):
        self.log = Path(tempfile.mkdtemp(dir=case.folder)) / "server.log"
        command = [PROGRAMS / "checkfail-bot", "serve", "--listen=127.0.0.1:0", "--state", case.folder / "state"]
        env = environment(CHECKFAIL_TOKEN=token, CHECKFAIL_WEBHOOK_SECRET=SECRET)
        with self.log.open("w") as log:
            self.process = subprocess.Popen([*command, *arguments], stdout=log, stderr=log, env=env)
        case.addCleanup(self.stop)
        self.port = int(self.wait_for_log(r"listening on 127.0.0.1:(\d+)\n")[1])

    def check_alive(self):
        assert self.process.poll() is None, self.log.read_text()

    def wait_for_log(self, pattern):
        return wait_for(lambda: re.search(pattern, self.log.read_text()) or self.check_alive(), pattern)

    def request(self, method, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            try:
                connection.request(method, path, body, headers or {})
            except (BrokenPipeError, ConnectionResetError):
                pass  # A refusal can come before the whole body has gone.
            reply = connection.getresponse()
            return reply.status, reply.read().decode()
        finally:
            connection.close()

    def deliver(self, event, secret=SECRET, content_type="application/json"):
        body = event if isinstance(event, bytes) else json.dumps(event).encode()
        signature = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
        headers = {"Content-Type": content_type, "X-Hub-Signature-256": signature}
        return self.request("POST", "/webhook", body, headers)[0]

    def health(self):
        self.check_alive()
        return json.loads(self.request("GET", "/health")[1])

    def drain(self):
        wait_for(lambda: self.health()["waiting"] == 0, "the deliveries to be worked off", 900)

    def kill(self):
        self.check_alive()
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.returncode is None:
            self.process.terminate()
            assert self.process.wait(120) == 0, self.log.read_text()


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(prefix="checkfail-bot-"))
        self.addCleanup(shutil.rmtree, self.folder)


class GitHubCase(Case):
    def setUp(self):
        super().setUp()
        self.github = self.mock()
        self.flags = ["--url", self.github.url, "--write-pause", "0"]

    def mock(self, tls=None):
        github = GitHub(tls)
        self.addCleanup(github.close)
        return github

    def bot(self, *arguments, status=0, token=TOKEN, **more):
        ran = run("checkfail-bot", *arguments, *self.flags, CHECKFAIL_TOKEN=token, **more)
        self.assertEqual(ran.returncode, status, ran.stderr)
        self.assertNotIn(token or TOKEN, ran.stdout + ran.stderr)
        return ran

    def handle(self, event, *arguments, **more):
        """Gives the log."""
        return self.bot("handle", "-", *arguments, stdin=json.dumps(event), **more).stderr

    def only_comment(self, number):
        said = self.github.said(number)
        self.assertEqual(len(said), 1, said)
        return said[0]
