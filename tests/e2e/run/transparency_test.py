"""A job under `checkfail run` or before `checkfail --tee` fares as it does alone. CHECKFAIL names the program."""

import contextlib
import fcntl
import json
import os
import pty
import select
import shlex
import signal
import struct
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from pathlib import Path

CHECKFAIL = os.environ["CHECKFAIL"]
RUN = [CHECKFAIL, "run", "--no-probe", "--"]
TEE = [CHECKFAIL, "--tee", "--no-probe"]
CATCHABLE = sorted(signal.valid_signals() - {signal.SIGKILL, signal.SIGSTOP})
STOPPING = [signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU]
HARMLESS = [signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH]
PATIENCE = 60

# Names each signal that it gets, until it has had those that it is told to expect.
REPORTER = """import signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
print("ready", flush=True)
for _ in range(int(sys.argv[1])):
    print(int(signal.sigwait(signal.valid_signals())), flush=True)
print("pending", sorted(signal.sigpending()))
"""
QUIET = ["sh", "-c", "ulimit -c 0; echo $$; exec sleep 600"]


def python(source, *arguments):
    return [sys.executable, "-c", source, *map(str, arguments)]


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, f"waited in vain for {what}"
        time.sleep(0.01)


def state_of(pid):
    """The process's letter in ps; Z once it has ended."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except (FileNotFoundError, ProcessLookupError):
        return "Z"


def read_line(process):
    assert select.select([process.stdout], [], [], PATIENCE)[0], "no output came"
    return process.stdout.readline().decode().strip()


def kill_group(group):
    with contextlib.suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)


class Case(unittest.TestCase):
    def start(self, command, group=0, **more):
        """As a shell starts a job: in a process group of its own, with no signal ignored."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, **more}
        process = subprocess.Popen(["env", "--default-signal", *command], bufsize=0, process_group=group, **streams)
        self.enterContext(process)
        self.addCleanup(kill_group, group or process.pid)
        return process

    def start_with_tee(self, command, **more):
        job = self.start(command)
        tee = self.start(TEE, group=job.pid, stdin=job.stdout, **more)
        job.stdout.close()
        return job, tee


class Signals(Case):
    def signals_seen(self, reader, send):
        self.assertEqual(read_line(reader), "ready")
        seen = []
        for number in CATCHABLE:
            send(number)
            seen.append(read_line(reader))
        return [*seen, read_line(reader)]

    def test_a_job_that_handles_them_gets_each_once(self):
        command = python(REPORTER, len(CATCHABLE))
        bare = self.start(command)
        expected = self.signals_seen(bare, bare.send_signal)
        self.assertEqual(expected, [*(str(int(number)) for number in CATCHABLE), "pending []"])
        for send in (os.kill, os.killpg):
            with self.subTest(send=send.__name__):
                wrapped = self.start(RUN + command)
                self.assertEqual(self.signals_seen(wrapped, lambda n, p=wrapped, s=send: s(p.pid, n)), expected)
                self.assertEqual(wrapped.wait(PATIENCE), 0)
        job, tee = self.start_with_tee(command)
        self.assertEqual(self.signals_seen(tee, lambda number: os.killpg(job.pid, number)), expected)
        self.assertEqual((job.wait(PATIENCE), tee.wait(PATIENCE)), (0, 0))

    def fate(self, command, send, number):
        process = self.start(command)
        job = int(read_line(process))
        send(process.pid, number)
        fate = []
        if number in STOPPING:
            wait_for(lambda: state_of(process.pid) == state_of(job) == "T", "the job to stop")
            fate.append(os.WSTOPSIG(os.waitpid(process.pid, os.WUNTRACED)[1]))
            send(process.pid, signal.SIGCONT)
            wait_for(lambda: "T" not in (state_of(process.pid), state_of(job)), "the job to go on")
        if number in STOPPING + HARMLESS:
            send(process.pid, signal.SIGUSR1)
        return [*fate, process.wait(PATIENCE), state_of(job)]

    def test_a_job_that_handles_none_stops_or_ends_alike(self):
        for number in CATCHABLE:
            expected = self.fate(QUIET, os.kill, number)
            for send in (os.kill, os.killpg):
                with self.subTest(signal=number, send=send.__name__):
                    self.assertEqual(self.fate(RUN + QUIET, send, number), expected)

    def test_sigkill_leaves_no_orphan(self):
        wrapped = self.start(RUN + QUIET)
        job = int(read_line(wrapped))
        wrapped.kill()
        wait_for(lambda: state_of(job) == "Z", "the job to end")

    def test_a_stalled_reader_does_not_delay_a_signal(self):
        wrapped = self.start([*RUN, "yes"])

        def is_full():
            return struct.unpack("i", fcntl.ioctl(wrapped.stdout, termios.FIONREAD, b"1234"))[0] > 30000

        wait_for(is_full, "the pipe to fill")
        wrapped.terminate()
        self.assertEqual(wrapped.wait(PATIENCE), -signal.SIGTERM)

    def test_a_job_inherits_what_was_ignored(self):
        show = ["grep", "-E", "^Sig(Ign|Blk)", "/proc/self/status"]
        ignoring = ["bash", "-c", 'trap "" HUP PIPE CHLD; exec "$@"', "-"]
        self.assertEqual(self.start(ignoring + RUN + show).stdout.read(), self.start(ignoring + show).stdout.read())


class Output(Case):
    def test_a_full_disk_is_a_failure(self):
        full = self.enterContext(open("/dev/full", "wb"))
        bare = self.start(["seq", "100000"], stdout=full)
        wrapped = self.start([*RUN, "seq", "100000"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual(wrapped.wait(PATIENCE), bare.wait(PATIENCE))
        self.assertIn(b"No space left on device", wrapped.stderr.read())

        job, tee = self.start_with_tee(["seq", "100000"], stdout=full, stderr=subprocess.PIPE)
        self.assertEqual((job.wait(PATIENCE), tee.wait(PATIENCE)), (0, 2))
        self.assertIn(b"No space left on device", tee.stderr.read())

    def test_binary_output_passes_and_does_not_hide_a_traceback(self):
        for start in (b"", b"\x1f\x8b\x08", b"\xff\xfe", b"PK\x03\x04"):
            data = start + bytes(range(256)) * 400
            source = (
                f"import sys; sys.stdout.buffer.write({start} + bytes(range(256)) * 400); sys.stdout.flush(); {{}}[3]"
            )
            ran = subprocess.run([*RUN[:-1], "--format=json", "--", *python(source)], capture_output=True, check=False)
            self.assertEqual((ran.returncode, ran.stdout), (1, data))
            report = json.loads(ran.stderr[ran.stderr.index(b'{\n  "schema"') :])
            self.assertEqual(report["origin"]["message"], "KeyError: 3")


class Terminal:
    """An interactive shell on a pseudo-terminal."""

    def __init__(self, case):
        self.screen = b""
        self.pid, self.master = pty.fork()
        if self.pid == 0:
            for number in CATCHABLE:
                signal.signal(number, signal.SIG_DFL)
            variables = {
                "PATH": os.environ["PATH"],
                "TERM": "xterm",
                "PS1": "prompt> ",
                "HISTFILE": "",
                "HOME": "/none",
            }
            os.execvpe("bash", ["bash", "--norc", "-i"], variables)
        case.addCleanup(os.waitpid, self.pid, 0)
        case.addCleanup(os.close, self.master)
        self.resize(80)
        self.see("prompt> ")

    def resize(self, columns):
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("HHHH", 24, columns, 0, 0))

    def press(self, keys):
        os.write(self.master, keys.encode())

    def enter(self, command):
        self.press(shlex.join(command) + "\n")
        self.see("\n")

    def see(self, text):
        while text.encode() not in self.screen:
            assert select.select([self.master], [], [], PATIENCE)[0], f"no {text!r} in {self.screen[-2000:]}"
            self.screen += os.read(self.master, 65536)
        self.screen = self.screen.partition(text.encode())[2]

    def see_status(self, status):
        self.see("prompt> ")
        self.press("echo status=$?.\n")
        self.see(f"status={status}.")
        self.see("prompt> ")


class Terminals(unittest.TestCase):
    def terminals(self):
        """The bare job comes first, to show that the test asks for nothing more."""
        return [(Terminal(self), wrapper) for wrapper in ([], RUN)]

    def script(self, source):
        path = Path(self.enterContext(tempfile.TemporaryDirectory())) / "job.py"
        path.write_text(source)
        return [sys.executable, str(path)]

    def test_pagers_take_keys(self):
        for terminal, wrapper in self.terminals():
            for pager in ("less", "more"):
                terminal.enter([*wrapper, "sh", "-c", f"seq 1001 1200 | {pager}"])
                terminal.see("1023")
                terminal.press(" ")
                terminal.see("1040")
                terminal.press("q")
                terminal.see_status(0)
            terminal.enter([*wrapper, *python("help(str)")])
            terminal.see("class ")
            terminal.press("q")
            terminal.see_status(0)

    def test_input_and_job_control_work(self):
        # Python's own handler misses a Ctrl-C that comes between the prompt and the read.
        job = self.script("import signal; signal.signal(2, signal.SIG_DFL)\nwhile True: print(input('word? ').upper())")
        for terminal, wrapper in self.terminals():
            terminal.enter(wrapper + job)
            terminal.see("word? ")
            terminal.press("first\n")
            terminal.see("FIRST")
            terminal.press("\x1a")
            terminal.see_status(128 + signal.SIGTSTP)
            terminal.press("fg\n")
            terminal.see("job.py")
            terminal.press("second\n")
            terminal.see("SECOND")
            terminal.see("word? ")
            terminal.press("\x03")
            terminal.see_status(128 + signal.SIGINT)

    def test_curses_gets_single_keys(self):
        job = self.script(
            "import curses\n"
            "def ask(window): window.addstr('key?'); return window.getkey()\n"
            "print('got', curses.wrapper(ask))"
        )
        for terminal, wrapper in self.terminals():
            terminal.enter(wrapper + job)
            terminal.see("key?")
            wait_for(lambda t=terminal: not termios.tcgetattr(t.master)[3] & termios.ICANON, "the terminal's modes")
            terminal.press("x")
            terminal.see("got x")
            terminal.see_status(0)

    def test_after_a_resize_the_job_is_told_the_new_width(self):
        job = self.script(
            "import os, signal\n"
            "signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGWINCH})\n"
            "while True: print(f'width {os.get_terminal_size().columns}.'); signal.sigwait({signal.SIGWINCH})"
        )
        for terminal, wrapper in self.terminals():
            terminal.enter(wrapper + job)
            terminal.see("width 80.")
            for columns in range(100, 120):
                terminal.resize(columns)
                terminal.see(f"width {columns}.")


if __name__ == "__main__":
    unittest.main()
