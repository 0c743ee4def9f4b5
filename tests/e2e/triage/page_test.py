"""The HTML page, in headless Chromium: page_test.py CHECKFAIL"""

import json
import os
import select
import shutil
import socket
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from chromium import Chromium

OOM = "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"
NO_MODULE = "ModuleNotFoundError: No module named 'einops'"


def issue(number, body, **fields):
    return {"number": number, "title": "It broke", "body": body, "state": "OPEN"} | fields


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        work = tempfile.TemporaryDirectory()
        cls.addClassCleanup(work.cleanup)
        cls.work = Path(work.name)
        cls.tab = Chromium(BROWSER, cls.work / "profile")
        cls.addClassCleanup(cls.tab.close)
        issues = [
            issue(n, f"cuDNN version: 9.1.0\nloading batch-{n}\n{OOM}\nbye", createdAt=f"2025-03-0{n}T10:00:00Z")
            for n in range(1, 8)
        ]
        issues += [
            issue(n, f"cuDNN version: 8.9.2\n{NO_MODULE}", createdAt="2025-03-09T10:00:00Z", state="CLOSED")
            for n in range(11, 17)
        ]
        issues += [issue(20, "RuntimeError: the sampler is upset"), issue(21, "How do I install it?")]
        cls.backlog = cls.page_of("backlog", issues)

    @classmethod
    def page_of(cls, name, issues, *more):
        (cls.work / f"{name}.json").write_text(json.dumps(issues))
        with open(cls.work / f"{name}.html", "wb") as page:
            command = [CHECKFAIL, "triage", "--format", "html", f"{name}.json", *more]
            subprocess.run(command, stdout=page, cwd=cls.work, check=True)
        return cls.work / f"{name}.html"

    def tearDown(self):
        requests = [event["request"]["url"] for event in self.tab.seen("Network.requestWillBeSent")]
        self.assertEqual([url for url in requests[1:] if not url.startswith("data:")], [])
        self.assertEqual(self.tab.seen("Runtime.exceptionThrown") + self.tab.seen("Log.entryAdded"), [])

    def counts(self):
        return self.tab.texts(".cause > summary > .count")

    def choose(self, name, value):
        menu = f"document.querySelector('select[name={name}]')"
        self.tab.run(f"{menu}.value = '{value}'; {menu}.dispatchEvent(new Event('change'))")

    def test_overview(self):
        self.tab.open(self.backlog)
        self.assertEqual(self.counts(), ["7", "6", "1", "1"])
        self.assertEqual(self.tab.texts("#cause-chart .count"), ["7", "6", "1"])
        widths = self.tab.run("[...document.querySelectorAll('#cause-chart .bar')].map(e => e.offsetWidth)")
        self.assertAlmostEqual(widths[0] / widths[2], 7, delta=0.3)
        heights = self.tab.run("[...document.querySelectorAll('.column')].map(e => e.firstChild?.offsetHeight ?? 0)")
        self.assertEqual([round(6 * height / max(heights)) for height in heights], [1] * 7 + [0, 6])
        self.assertEqual(self.tab.texts("#time-note"), ["Not shown: 1 failure with no date."])
        self.assertIn("all 7 have cuDNN 9.1.0, against none of 6 others", " ".join(self.tab.texts(".pattern")))

    def test_excerpt_marks_the_origin(self):
        self.tab.open(self.backlog)
        self.tab.click(".cause > summary")
        self.assertEqual(self.tab.texts(".line"), ["cuDNN version: 9.1.0", "loading batch-7", OOM, "bye"])
        self.assertEqual(self.tab.texts("mark[data-line='3']"), [OOM])

    def test_search(self):
        self.tab.open(self.backlog)
        for query, counts in [("EINOPS", ["6"]), ("memory batch-3", ["1"]), ('"is sampler"', []), ("#21", ["1"])]:
            self.tab.type("#search", query)
            self.assertEqual(self.counts(), counts, query)
        self.tab.click(".chosen")
        self.assertEqual(self.tab.texts("#matching"), ["15 reports"])

    def test_filters(self):
        self.tab.open(self.backlog)
        self.choose("state", "open")
        self.assertEqual(self.counts(), ["7", "1", "1"])
        self.choose("cudnn", "9.1.0")
        self.assertEqual(self.tab.texts("#matching"), ["7 of 15 reports"])
        self.tab.click(".column:nth-child(2)")
        self.assertEqual(self.tab.texts(".report .name"), ["#2"])
        self.tab.run("new Promise(done => { addEventListener('popstate', () => done()); history.back() })")
        self.assertEqual(self.counts(), ["7"])

    def test_a_view_can_be_passed_on(self):
        self.tab.open(self.backlog)
        self.tab.click(".bar-row:nth-child(3)")
        self.tab.open(self.backlog, self.tab.run("location.hash"))
        self.assertEqual(self.tab.texts("mark"), ["RuntimeError: the sampler is upset"])
        self.assertEqual(self.tab.texts("pre"), ["checkfail rules draft backlog.json"])

    def test_light_dark_and_narrow(self):
        colours = (
            "[getComputedStyle(document.body)].flatMap(s => [s.backgroundColor, s.color].map(c => +c.match(/\\d+/)))"
        )
        for scheme, sign in (("light", 1), ("dark", -1)):
            self.tab.open(self.backlog, "#q=memory", width=360, scheme=scheme)
            background, text = self.tab.run(colours)
            self.assertGreater(sign * (background - text), 150)
            self.assertLessEqual(self.tab.run("document.documentElement.scrollWidth"), 360)

    def test_hostile_text_stays_text(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            url = f"http://127.0.0.1:{listener.getsockname()[1]}/"
            text = f"</script><!--<script>ran=1</script><img src={url} onerror=ran=1>\"'&amp;"
            fields = {"title": text, "labels": [{"name": text[:60]}], "state": "<b>", "url": "javascript:ran=1"}
            issues = [issue(1, f"{text}\nRuntimeError: {text}", **fields), issue(2, f"RuntimeError: {text}", url=url)]
            self.tab.open(self.page_of("hostile", issues, "<i>absent"), "#label=%3Ci%3E&period=x&__proto__=1")
            self.tab.click(".chosen:last-child")
            self.tab.click(".report:not([open]) > summary")
            self.assertEqual(self.tab.texts("mark"), [f"RuntimeError: {text}"] * 2)
            self.assertIn(text, self.tab.texts(".report > summary")[0])
            self.assertIn("<i>absent: cannot open it", self.tab.texts("#unreadable")[0])
            self.assertEqual(self.tab.run("[...document.links].map(link => link.href)"), [url])
            self.assertEqual(
                self.tab.run("[typeof ran, document.scripts.length, document.images.length]"), ["undefined", 2, 0]
            )
            self.tearDown()

            # The policy holds even against a script that has got in.
            self.assertEqual(self.tab.run(f"fetch('{url}').then(() => 'sent', () => 'refused')"), "refused")
            self.assertRaisesRegex(RuntimeError, "TrustedHTML", self.tab.run, "document.body.innerHTML = '<b>'")
            self.assertEqual(select.select([listener], [], [], 0)[0], [])
            self.tab.open(self.backlog)

    def test_sorting(self):
        self.tab.open(self.backlog)
        for order, counts in [
            ("last", ["6", "7", "1", "1"]),
            ("oldest", ["7", "6", "1", "1"]),
            ("open", ["7", "1", "6", "1"]),
        ]:
            self.tab.run(f"sort.value = '{order}'; sort.dispatchEvent(new Event('change'))")
            self.assertEqual(self.counts(), counts, order)
        self.tab.open(self.backlog, self.tab.run("location.hash"))
        self.assertEqual(self.counts(), ["7", "1", "6", "1"])
        self.tab.open(self.backlog, "#sort=constructor")
        self.assertEqual(self.counts(), ["7", "6", "1", "1"])

    def test_history(self):
        shard = "RuntimeError: shard 7 of the corpus has no tile_index, so it cannot be mapped"
        answer = {"author": {"login": "owner"}, "authorAssociation": "OWNER", "body": "Fixed by <img src=x> 2.1."}
        solved = issue(1, shard, state="CLOSED", createdAt="2025-01-01", closedAt="2025-02-01", comments=[answer])
        with open(self.work / "old.json", "wb") as old:
            issues = json.dumps([solved, issue(2, NO_MODULE)]).encode()
            subprocess.run([CHECKFAIL, "triage", "--format", "json", "-"], input=issues, stdout=old, check=True)
        later = [solved, issue(3, shard, createdAt="2025-03-01"), issue(4, OOM)]
        self.tab.open(self.page_of("history", later, "--baseline", "old.json"), "#sort=status")
        self.assertEqual(self.tab.texts(".cause > summary .alarm"), ["new", "returned"])
        self.assertEqual(self.tab.texts(".gone-row .mono"), [NO_MODULE])
        self.choose("status", "returned")
        self.assertEqual(self.tab.texts(".returned"), ["Returned: 1 report since #1 was closed on 2025-02-01."])
        self.assertEqual(self.tab.texts(".solution q, .answers"), [answer["body"], "May answer #3"])

    def test_one_event_is_one_group(self):
        stack = 'Traceback (most recent call last):\n  File "a.py", line 9, in {}\n    run()\nKeyboardInterrupt'
        self.tab.open(self.page_of("stops", [issue(n, stack.format(name)) for n, name in enumerate(["fit", "load"])]))
        self.assertEqual(self.tab.texts(".fingerprint > summary > .count"), ["2"])
        self.assertIn("with 2 fingerprints", self.tab.texts(".fingerprint")[0])

    def test_no_reports(self):
        self.tab.open(self.page_of("empty", []))
        self.assertEqual(self.tab.texts("#groups"), ["There are no reports."])

    def test_ten_thousand_reports(self):
        names = [a + b for a in "abcdefghijklmnopqrst" for b in "abcdefghijklmnopqrstuvwxy"]
        issues = [
            {"number": n, "body": f"OddError: part_{names[n % 500]} of job {n}.", "createdAt": f"20{10 + n % 15}-01-01"}
            for n in range(10_000)
        ]
        self.tab.open(self.page_of("many", issues))
        self.assertEqual(self.tab.texts("#matching"), ["10,000 reports"])
        self.assertLess(self.tab.run("document.querySelectorAll('*').length"), 2000)
        self.tab.click(".cause > div > div > .more")
        self.assertEqual(len(self.tab.texts(".fingerprint")), 115)
        self.tab.type("#search", '"job 9876."')
        self.assertEqual(self.tab.texts(".report .name"), ["#9876"])


if __name__ == "__main__":
    CHECKFAIL = os.path.abspath(sys.argv.pop(1))
    BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not BROWSER:
        print("skipped: Chromium is not on PATH")
        sys.exit(1 if os.environ.get("CI") == "true" else 77)
    unittest.main(verbosity=2)
