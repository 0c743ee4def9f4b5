"""--pid, --stall and silent crashes, on real Python processes. tests/hang has the same with PyTorch."""

import concurrent.futures
import json
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

CHECKFAIL = os.environ["CHECKFAIL"]
PRELUDE = """import ctypes, http.server, multiprocessing, os, queue, signal, subprocess, sys, threading, time
lock = threading.Lock()
lock.acquire()
def take():
    with lock: pass
def beside(work):
    thread = threading.Thread(target=work)
    thread.start()
    return thread
print("begun", flush=True)
"""
FIRST = PRELUDE.count("\n") + 1
IN_TAKE = 5

# The program, its cause, and the line to name.
STUCK = {
    "lock": ("take()", "hang.deadlock", IN_TAKE),
    "thread": ("beside(take).join()", "hang.deadlock", IN_TAKE),
    "fork": (
        "p = multiprocessing.get_context('fork').Process(target=take)\np.start()\np.join()",
        "hang.deadlock",
        IN_TAKE,
    ),
    "queue": ("queue.Queue().get()", "hang.deadlock", FIRST),
    "pipe": ("os.read(os.pipe()[0], 1)", "hang.blocked", FIRST),
    "stopped": ("os.kill(os.getpid(), signal.SIGSTOP)", "hang.blocked", FIRST),
    "polling": ("while not os.path.exists('never'): time.sleep(0.05)", "hang.blocked", FIRST),
    "spinning": ("while lock.locked(): pass", "hang.blocked", FIRST),
    "child": ("subprocess.run(['sleep', '600'])", "hang.blocked", FIRST),
}
HEALTHY = {
    "slow steps": "for _ in range(600): time.sleep(0.5)",
    "one long call": "sum(range(10**12))",
    "a working thread": "beside(lambda: [time.sleep(0.5) for _ in range(600)]).join()",
    "a working child": "subprocess.run([sys.executable, '-c', 'import time\\nfor _ in range(600): time.sleep(0.5)'])",
    "a server": "http.server.HTTPServer(('127.0.0.1', 0), None).serve_forever()",
    "a server in a thread": "beside(http.server.HTTPServer(('127.0.0.1', 0), None).serve_forever)\ntake()",
    "a server of its own": "import select, socket\nselect.select([socket.create_server(('127.0.0.1', 0))], [], [])",
    "a checkpoint": "def save_checkpoint(): time.sleep(60)\nsave_checkpoint()",
}


def checkfail(*arguments):
    return subprocess.run([CHECKFAIL, *map(str, arguments)], check=False, capture_output=True, text=True)


def reports_in(text):
    starts = [at for at in range(len(text)) if text.startswith('{\n  "schema"', at)]
    return [json.JSONDecoder().raw_decode(text[at:])[0] for at in starts]


class Live(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, code, *flags):
        with tempfile.NamedTemporaryFile("w", suffix=".py", dir=self.folder, delete=False) as script:
            script.write(PRELUDE + code + "\n")
        wrapper = [CHECKFAIL, "run", "--format=json", *flags, "--"] if flags else []
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        job = subprocess.Popen([*wrapper, sys.executable, script.name], text=True, start_new_session=True, **pipes)
        self.enterContext(job)
        self.addCleanup(lambda: job.poll() is None and os.killpg(job.pid, signal.SIGKILL))
        self.assertEqual(job.stdout.readline(), "begun\n")
        return job

    def look_at(self, programs):
        jobs = [self.start(code) for code in programs]
        time.sleep(2)
        with concurrent.futures.ThreadPoolExecutor(len(jobs)) as pool:
            outputs = pool.map(lambda job: checkfail("--pid", job.pid, "--format=json").stdout, jobs)
        self.assertEqual([job.poll() for job in jobs], [None] * len(jobs))
        return map(json.loads, outputs)

    def assert_stall(self, report, cause, line):
        origin = report["origin"]
        self.assertIsNotNone(origin, report["headline"])
        found = (origin["kind"], report["ending"], report["causes"][0]["id"], origin["user_frame"]["line"])
        self.assertEqual(found, ("stall", "stalled", cause, line), report["headline"])

    def test_a_stuck_program_gets_its_line(self):
        for (name, (_, cause, line)), report in zip(STUCK.items(), self.look_at(it[0] for it in STUCK.values())):
            with self.subTest(name):
                self.assert_stall(report, cause, line)

    def test_a_healthy_program_is_no_failure(self):
        for name, report in zip(HEALTHY, self.look_at(HEALTHY.values())):
            with self.subTest(name):
                self.assertEqual(report["outcome"], "no-failure", report["headline"])

    def test_a_lock_that_a_slow_thread_may_release_is_no_sure_deadlock(self):
        (report,) = self.look_at(["beside(lambda: time.sleep(60) or lock.release())\ntake()"])
        self.assertEqual(report["causes"][0]["confidence"], "possible")

    def test_saved_samples_give_the_same_answer(self):
        saved = self.folder / "samples.jsonl"
        job = self.start("take()")
        time.sleep(1)
        saved.write_text(checkfail("--pid", job.pid, "--format=jsonl").stdout)
        report = json.loads(checkfail("--format=json", saved).stdout)
        self.assert_stall(report, "hang.deadlock", IN_TAKE)
        self.assertEqual(report["causes"][0]["confidence"], "confirmed")
        (self.folder / "other-run.log").write_text("step 1\nTerminated\n")
        report = json.loads(checkfail("--format=json", self.folder / "other-run.log", saved).stdout)
        self.assertEqual(report["causes"][0]["confidence"], "likely")

    def test_a_stall_is_reported_once_and_the_job_goes_on(self):
        job = self.start("time.sleep(8)", "--stall=2")
        (report,) = reports_in(job.communicate()[1])
        self.assert_stall(report, "hang.blocked", FIRST)
        self.assertEqual(job.returncode, 0)

    def test_stall_kill_ends_even_a_stopped_job(self):
        job = self.start(STUCK["stopped"][0].join(["if os.fork() == 0: ", "\nos.wait()"]), "--stall=2", "--stall-kill")
        (report,) = reports_in(job.communicate()[1])
        self.assert_stall(report, "hang.blocked", FIRST)
        self.assertEqual(job.returncode, -signal.SIGTERM)

    def test_only_an_interruption_is_traced_to_a_stall(self):
        stuck, working = self.start("take()", "--no-probe"), self.start(HEALTHY["slow steps"], "--no-probe")
        crashing = self.start("time.sleep(5)\nsys.exit(3)", "--no-probe")
        time.sleep(7)
        for job in (stuck, working):
            job.send_signal(signal.SIGTERM)
        self.assert_stall(reports_in(stuck.communicate()[1])[0], "hang.deadlock", IN_TAKE)
        self.assertEqual(reports_in(working.communicate()[1])[0]["causes"][0]["id"], "job.signalled")
        self.assertEqual(reports_in(crashing.communicate()[1])[0]["origin"]["exit_code"], 3)

    def test_a_segfault_has_its_python_line(self):
        (report,) = reports_in(self.start("ctypes.string_at(0)", "--no-probe").communicate()[1])
        self.assertEqual(report["origin"]["user_frame"]["line"], FIRST)

    def test_a_bare_kill_blames_no_scheduler(self):
        (report,) = reports_in(self.start("os.kill(os.getpid(), 9)", "--probe").communicate()[1])
        possible = [cause["id"] for cause in report["causes"] if cause["confidence"] != "ruled-out"]
        self.assertEqual(possible[0], "job.signalled")
        self.assertNotIn("job.time-limit", possible)

    def test_raw_frames_are_named_and_keep_their_fingerprint(self):
        source = """#include <execinfo.h>
            #include <stdio.h>
            #include <stdlib.h>
            static void hidden_kernel(void) {
              void* frames[2];
              fputs("*** Error in `python': double free or corruption (out): 0x1 ***\\n", stderr);
              backtrace_symbols_fd(frames, backtrace(frames, 2), 2);
              _Exit(1);
            }
            void entry(void) { hidden_kernel(); }"""
        library = self.folder / "libextension.so"
        subprocess.run(["cc", "-shared", "-fPIC", "-xc", "-", "-o", library], input=source, text=True, check=True)
        errors = self.start(f"c = ctypes.CDLL('{library}')\ntime.sleep(3)\nc.entry()", "--no-probe").communicate()[1]
        (report,) = reports_in(errors)
        self.assertEqual(report["origin"]["key_frame"]["function"], "hidden_kernel")
        (self.folder / "log").write_text(errors[: errors.index('{\n  "schema"')])
        plain = json.loads(checkfail("--format=json", self.folder / "log").stdout)
        self.assertEqual(plain["fingerprint"], report["fingerprint"])

    def test_glog_frames_are_named_from_the_memory_layout(self):
        source = """#include <glog/logging.h>
            static void hidden_kernel() { CHECK_EQ(1, 2); }
            extern "C" void entry() { google::InitGoogleLogging("job"); hidden_kernel(); }"""
        library = self.folder / "libextension.so"
        compiler = ["c++", "-shared", "-fPIC", "-xc++", "-", "-o", library, "-lglog", "-lgflags"]
        subprocess.run(compiler, input=source, text=True, check=True)
        code = "os.environ['GLOG_symbolize_stacktrace'] = '0'\n"
        code += f"c = ctypes.CDLL('{library}')\nsubprocess.run(['sleep', '3'])\nc.entry()"
        errors = self.start(code, "--no-probe").communicate()[1]
        (report,) = reports_in(errors)
        self.assertEqual(report["origin"]["key_frame"]["function"], "hidden_kernel()")
        log = errors[: errors.index('{\n  "schema"')]
        self.assertNotIn("hidden_kernel", log)
        (self.folder / "log").write_text(log)
        plain = json.loads(checkfail("--format=json", self.folder / "log").stdout)
        self.assertEqual(plain["fingerprint"], report["fingerprint"])

    def test_flight_recordings_are_plain_data(self):
        for protocol in (2, 5):
            for rank, last in enumerate(["all_reduce", "broadcast", "all_reduce"]):
                call = {"process_group": ("0", "default_pg"), "time_created_ns": 2**61, "duration_ms": 0.5}
                entries = [
                    call | {"collective_seq_id": 70000 + n, "profiling_name": f"nccl:{name}", "state": state}
                    for n, (name, state) in enumerate([("all_reduce", "completed"), (last, "scheduled")])
                ]
                dump = {"version": "2.10", "pg_config": {"0": {"name": "0", "ranks": "[0, 1, 2]"}}, "entries": entries}
                (self.folder / f"trace_{rank}").write_bytes(pickle.dumps(dump, protocol))
            self.assertIn(
                "rank 1 called broadcast as collective 70001, and ranks 0, 2 called all_reduce",
                json.loads(checkfail("--format=json", self.folder).stdout)["headline"],
            )
        (self.folder / "trace_0").write_bytes(pickle.dumps({"pg_config": Path("x")}))
        refused = checkfail(self.folder / "trace_0")
        self.assertEqual(refused.returncode, 2)
        self.assertIn("holds more than plain data", refused.stderr)

    def test_mistakes_are_named(self):
        for arguments, words in [
            (["--pid", 2**22], "there is no process"),
            (["--pid", 1, "a.log"], "by itself"),
            (["--stall", 5, "a.log"], "belongs to `checkfail run`"),
            (["run", "--stall-kill", "--", "true"], "needs --stall"),
        ]:
            self.assertIn(words, checkfail(*arguments).stderr)


unittest.main()
