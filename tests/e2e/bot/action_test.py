"""action.yml with its script, and the systemd unit."""

import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import tarfile
import unittest

from github_mock import TOKEN
from harness import DECIDED, PROGRAMS, SOURCE, Case, GitHubCase, environment, from_conda_forge, traceback

ACTIONLINT = from_conda_forge("actionlint", "1.7.12")
ACTION = (SOURCE / "action.yml").read_text()


class Action(GitHubCase):
    def run_steps(self, event, ref="main", cached=True, **inputs):
        """As a runner would for an issue's event."""
        (self.folder / "output").write_text("")
        shutil.rmtree(self.folder / "checkfail-bot", ignore_errors=True)
        (self.folder / "event.json").write_text(json.dumps(event))
        env = environment(
            GITHUB_ACTION_PATH=str(SOURCE),
            ACTION_REPOSITORY="acme/checkfail",
            ACTION_REF=ref,
            GITHUB_EVENT_PATH=str(self.folder / "event.json"),
            GITHUB_OUTPUT=str(self.folder / "output"),
            GITHUB_SERVER_URL=self.github.url,
            RUNNER_TEMP=str(self.folder),
        )
        inputs = {"token": TOKEN, "login": "", "dry-run": "false", "program": "", "release": "", "sha256": "", **inputs}
        inputs |= {"run": "", "log": ""}
        output = ""
        for line, rest in re.findall(r"run: '(.*)'\n((?: {6}.*\n)*)", ACTION):
            if line.endswith(" diagnose"):
                continue
            if line.endswith(" build"):
                if "key=" not in (self.folder / "output").read_text():
                    continue
                self.assertTrue(cached, "it would compile")
                shutil.copy(PROGRAMS / "checkfail-bot", self.folder / "checkfail-bot")
            given = {name: inputs[key] for name, key in re.findall(r"(\w+): \$\{\{ inputs\.(\S+) }}", rest)}
            output += subprocess.check_output(["bash", "-c", line], env={**env, **given}, cwd=self.folder, text=True)
        return output

    def test_its_steps_answer_an_issue(self):
        hostile = "$(touch pwned) `touch pwned` \"; touch pwned; '"
        error = f"AssertionError: Torch not compiled with CUDA enabled {hostile}\n::error::forged"
        event = self.github.open_issue(traceback(error), title=hostile)
        self.assertRegex(
            self.run_steps(event, **{"dry-run": "true"}), r"(?s)::stop-commands::(\w+)\n.*Likely.*::\1::\n$"
        )
        self.assertEqual(self.github.writes(), [])
        self.assertNotIn(TOKEN, self.run_steps(event))
        self.assertIn(f"[checkfail](<{self.github.url}/acme/checkfail>)", self.only_comment(1))
        self.assertIn("up to date", self.run_steps(event, program=str(PROGRAMS / "checkfail-bot")))
        self.assertFalse((self.folder / "pwned").exists())
        self.assertRegex(
            (self.folder / "output").read_text(), r"^key=checkfail-bot-\w+-\w{32}\nfolder=/.*/checkfail-bot\n$"
        )

    def test_a_releases_program_runs_only_with_the_right_checksum(self):
        name = f"checkfail-1.2.3-linux-{platform.machine()}"
        script = f'#!/bin/sh\necho released\nexec "{PROGRAMS}/checkfail-bot" "$@"\n'.encode()
        member = tarfile.TarInfo(f"{name}/bin/checkfail-bot")
        member.size = len(script)
        tarball = io.BytesIO()
        with tarfile.open(fileobj=tarball, mode="w:gz") as archive:
            archive.addfile(member, io.BytesIO(script))
        checksum = hashlib.sha256(tarball.getvalue()).hexdigest()
        folder = "/acme/checkfail/releases/download/v1.2.3"
        self.github.downloads[f"{folder}/SHA256SUMS"] = f"{checksum}  {name}.tar.gz\n".encode()
        self.github.downloads[f"{folder}/{name}.tar.gz"] = tarball.getvalue()

        event = self.github.open_issue(DECIDED)
        self.assertRegex(self.run_steps(event, ref="v1.2.3", cached=False), r"(?s)released.*commented")
        self.assertIn("released", self.run_steps(event, cached=False, release="v1.2.3", sha256=checksum))
        self.assertNotIn("released", self.run_steps(event, ref="v9"))
        for inputs in ({"release": "v9"}, {"sha256": checksum}, {"release": "v1.2.3", "sha256": "0" * 64}):
            self.assertRaises(subprocess.CalledProcessError, self.run_steps, event, **inputs)
        self.github.downloads[f"{folder}/{name}.tar.gz"] += b"\0"
        self.assertRaises(subprocess.CalledProcessError, self.run_steps, event, ref="v1.2.3")
        self.assertFalse((self.folder / "checkfail-bot/checkfail-bot").exists())

    def test_no_shell_line_holds_an_expression(self):
        lines = re.findall(r"(?m)^ {4,}(?:- )?run:.*", ACTION)
        self.assertEqual([line for line in lines if not re.search(r"""'"\$\w+/[\w/]+" \w+'$""", line)], [])
        self.assertEqual(len(lines), 4)

    def test_the_documented_workflows_pass_actionlint(self):
        pages = (SOURCE / "docs/bot.md").read_text() + (SOURCE / "docs/ci.md").read_text()
        documented = re.findall(r"```yaml\n(on:.*?)```", pages, re.DOTALL)
        self.assertEqual(len(documented), 3)
        workflows = self.folder / ".github/workflows"
        workflows.mkdir(parents=True)
        (self.folder / ".git").mkdir()
        (self.folder / "action.yml").write_text(ACTION)
        for index, workflow in enumerate(documented):
            (workflows / f"{index}.yml").write_text(workflow.replace("OWNER/checkfail@REF", "./"))
        shutil.copy(SOURCE / ".github/workflows/release.yml", workflows)
        ran = subprocess.run([ACTIONLINT], cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 0, ran.stdout + ran.stderr)


class Unit(Case):
    @unittest.skipUnless(shutil.which("systemd-analyze"), "systemd is not installed")
    def test_systemd_accepts_it(self):
        text = (SOURCE / "packaging/checkfail-bot.service").read_text()
        unit = self.folder / "checkfail-bot.service"
        unit.write_text(text.replace("ExecStart=", f"ExecStart={PROGRAMS}/"))
        ran = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True, check=False)
        self.assertEqual(ran.returncode, 0, ran.stderr)
        self.assertNotIn("checkfail", ran.stderr)


if __name__ == "__main__":
    unittest.main()
