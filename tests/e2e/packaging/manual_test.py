"""Holds the installed man pages and completions to --help, in real shells: manual_test.py CMAKE BUILD_DIR"""

import os
import pty
import re
import select
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

FLAG = r"--[a-z][-a-z]*"
OWN_RULES = """format = 1
[[signature]]
id = "ours.flaky-disk"
message = 'the scratch disk went away'
causes = ["data.file-missing"]
explain = "The disk is gone."
matches = ["RuntimeError: the scratch disk went away"]
ignores = ["RuntimeError: the scratch disk is full"]
"""
# Each makes Ctrl-T insert all matches into the line.
SHELLS = {
    "bash": (
        ["bash", "--norc", "-i"],
        """for file in "$SHARE"/bash-completion/completions/*; do source "$file"; done
        bind '"\\C-t": insert-completions'""",
    ),
    "zsh": (
        ["zsh", "-f", "-i"],
        """fpath=("$SHARE"/zsh/site-functions $fpath); autoload compinit; compinit -u -D
        bindkey -e; zle -C all-matches complete-word _generic; bindkey '^T' all-matches
        zstyle ':completion:all-matches::::' completer _all_matches _complete
        zstyle ':completion:all-matches:*' insert true""",
    ),
}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def programs():
    return [name for name in ("checkfail", "checkfail-bot") if (prefix / "bin" / name).exists()]


def help_of(program):
    """The flags, and the commands such as "rules list"."""
    text = output(prefix / "bin" / program, "--help")
    usage = text.split("Options:")[0]
    commands = set(re.findall(rf"^  {program} ([a-z]+(?: [a-z]+)?)\b", usage, re.MULTILINE))
    helps = [text, *(output(prefix / "bin" / program, *command.split(), "--help") for command in commands)]
    assert max(len(line) for each in helps for line in each.splitlines()) <= 80, helps
    flags = set(re.findall(rf"^  (?:-\w \[ )?({FLAG})", "".join(helps), re.MULTILINE))
    assert "--help" in flags and len(commands) > 2, text
    return flags, commands


class Shell:
    def __init__(self, name):
        command, setup = SHELLS[name]
        (prefix / "setup").write_text(setup)
        self.terminal, theirs = pty.openpty()
        environment = {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "SHARE": f"{prefix}/share", "TERM": "dumb"}
        environment["HOME"] = str(folder)
        self.process = subprocess.Popen(
            ["setsid", "--ctty", *command], stdin=theirs, stdout=theirs, stderr=theirs, env=environment, cwd=folder
        )
        os.close(theirs)
        self.run(f"source {prefix}/setup")

    def run(self, keys):
        os.write(self.terminal, f"{keys}; echo finished $((6 * 7))\n".encode())
        seen = b""
        while b"finished 42" not in seen:
            assert select.select([self.terminal], [], [], 120)[0], f"the shell hangs after {seen!r}"
            seen += os.read(self.terminal, 65536)

    def complete(self, line):
        self.run(f"{line}\x14\x01printf '%s\\n' \x05 >{prefix}/words")
        words = (prefix / "words").read_text().splitlines()[line.count(" ") :]
        return {word.rstrip("=/") for word in words}

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)


class ManPages(unittest.TestCase):
    def test_describe_each_flag_and_command_and_no_other(self):
        for program in programs():
            flags, commands = help_of(program)
            page = (prefix / f"share/man/man1/{program}.1").read_text().replace("\\-", "-")
            heads = re.findall(r"^\.TP\n\.[BIR]+ (.*)", page, re.MULTILINE)
            self.assertEqual(set(re.findall(FLAG, " ".join(heads))), flags)
            self.assertEqual({head for head in heads if re.fullmatch("[a-z ]+", head)}, commands)

    def test_are_well_formed(self):
        for page in (prefix / "share/man/man1").iterdir():
            result = subprocess.run(["groff", "-man", "-ww", "-z", page], check=False, capture_output=True, text=True)
            self.assertEqual((result.returncode, result.stderr), (0, ""))
            self.assertNotIn("@PROJECT", page.read_text())


class Bash(unittest.TestCase):
    name = "bash"

    @classmethod
    def setUpClass(cls):
        cls.shell = Shell(cls.name)
        cls.addClassCleanup(cls.shell.close)

    def offers(self, line, *words):
        self.assertEqual(self.shell.complete(line), set(words), line)

    def test_offers_each_flag_and_command_and_no_other(self):
        for program in programs():
            flags, commands = help_of(program)
            first_words = {command.split()[0] for command in commands}
            offered = set().union(*(self.shell.complete(f"{program} {word} --") for word in first_words))
            self.assertEqual(offered - {"--"}, flags)
            self.assertEqual(self.shell.complete(f"{program} ") - {"my crash.log", "own"}, first_words)
        self.offers("checkfail rules ", *(c.split()[1] for c in help_of("checkfail")[1] if " " in c))

    def test_offers_ids(self):
        rows = [row.split() for row in output(prefix / "bin/checkfail", "rules", "list").splitlines()]
        self.offers("checkfail probe host ", *(row[1] for row in rows if row[0] == "probe"))
        self.offers("checkfail explain cudnn.", *(row[1] for row in rows if row[1].startswith("cudnn.")))
        self.offers("checkfail explain library.cudnn-miss", "library.cudnn-missing")
        self.offers("checkfail --rules own explain ours.", "ours.flaky-disk")

    def test_offers_values_and_files(self):
        for command in ("run", "probe", "triage"):
            refusal = subprocess.getoutput(f"{prefix}/bin/checkfail {command} --format none")
            self.offers(f"checkfail {command} --format ", *re.split(", | or ", refusal.split(": specify ")[1]))
        self.offers("checkfail --format=m", "--format=markdown")
        self.offers("checkfail --rules ", "own")
        self.offers("checkfail --format json my", "my crash.log")
        self.offers("checkfail run -- checkfail-pr", "checkfail-probe")

    def test_keeps_a_flag_to_its_command(self):
        self.offers("checkfail probe --pas", "--passive")
        self.offers("checkfail triage --pas", "--pas")


class Zsh(Bash):
    name = "zsh"


if __name__ == "__main__":
    for needed in ("zsh", "groff"):
        if not shutil.which(needed):
            print(f"skipped: {needed} is not installed")
            sys.exit(1 if os.environ.get("CI") == "true" else 77)
    with tempfile.TemporaryDirectory() as temporary:
        prefix, folder = Path(temporary, "prefix"), Path(temporary, "folder")
        output(sys.argv[1], "--install", sys.argv[2], "--prefix", prefix)
        (folder / "own").mkdir(parents=True)
        (folder / "my crash.log").touch()
        (folder / "own/ours.toml").write_text(OWN_RULES)
        unittest.main(argv=sys.argv[:1])
