"""`checkfail-bot serve`: what it takes, what it refuses, and what it keeps."""

import json
import unittest
from urllib.parse import urlencode

from github_mock import Fault
from harness import DECIDED, SECRET, GitHubCase, Server, run, wait_for


class Serving(GitHubCase):
    def serve(self, *arguments, **variables):
        flags = ["--state", self.folder / "state", "--listen", "127.0.0.1:0", *self.flags, *arguments]
        ran = run("checkfail-bot", "serve", *flags, CHECKFAIL_TOKEN="token-for-nothing", **variables)
        self.assertEqual(ran.returncode, 2)
        return ran.stderr

    def test_it_will_not_start_without_a_secret_or_on_a_folder_in_use(self):
        self.assertIn("needs the webhook's secret", self.serve())
        self.assertIn("needs the webhook's secret", self.serve(CHECKFAIL_WEBHOOK_SECRET=" \n"))
        Server(self, *self.flags)
        self.assertIn("another checkfail-bot is using", self.serve(CHECKFAIL_WEBHOOK_SECRET=SECRET))

    def test_bad_requests_get_a_4xx_and_do_nothing(self):
        server = Server(self, *self.flags, "--repo", "acme/nets")
        event = self.github.open_issue(DECIDED)
        plain = {"Content-Type": "application/json"}
        self.assertEqual(server.deliver(event, secret="another"), 401)
        self.assertEqual(server.request("POST", "/webhook", json.dumps(event), plain)[0], 401)
        for malformed in (b"", b"{", b"[]", b"\xff", b"[" * 100000, b'{"issue": 3}'):
            self.assertEqual(server.deliver(malformed), 400, malformed[:20])
        self.assertEqual(server.deliver(b" " * (9 << 20)), 413)
        self.assertEqual(server.request("POST", "/webhook", iter([b" " * (1 << 20)] * 9), plain)[0], 413)
        self.assertEqual(server.request("POST", "/webhook", b"x", {**plain, "Content-Encoding": "gzip"})[0], 415)
        self.assertEqual(server.deliver(event, content_type="multipart/form-data; boundary=x"), 415)
        self.assertEqual(server.request("GET", "/webhook")[0], 405)
        self.assertEqual(server.request("POST", "/", b"{}", plain)[0], 404)
        self.assertEqual(server.request("NONSENSE", "/webhook")[0], 400)
        self.assertEqual(server.deliver({"zen": "A ping"}), 200)
        self.assertEqual(server.deliver({**event, "repository": {"full_name": "acme/other"}}), 200)
        self.assertEqual(server.health(), {"schema": 1, "status": "ok", "waiting": 0})
        self.assertEqual(self.github.requests, [])

    def test_a_form_is_taken_and_a_dry_run_only_prints(self):
        server = Server(self, *self.flags, "--dry-run")
        form = urlencode({"payload": json.dumps(self.github.open_issue(DECIDED + "x" * 20000))}).encode()
        self.assertEqual(server.deliver(form, content_type="application/x-www-form-urlencoded"), 202)
        server.wait_for_log("(?s)build.cpu-only.*would comment")
        self.assertEqual(self.github.writes(), [])

    def test_deliveries_are_acknowledged_during_a_rate_limit_and_outlive_a_stop(self):
        self.github.faults = [Fault("GET", 429, {"Retry-After": 3000})]
        server = Server(self, *self.flags)
        self.assertEqual(server.deliver(self.github.open_issue(DECIDED)), 202)
        server.wait_for_log("asks for a pause")
        self.assertEqual(server.deliver(self.github.open_issue(DECIDED)), 202)
        server.stop()
        Server(self, *self.flags).drain()
        self.only_comment(1)
        self.only_comment(2)

    def test_a_delivery_waits_for_a_missing_permission(self):
        self.github.faults = [Fault("POST", 403, message="Resource not accessible by integration", times=1000)]
        server = Server(self, *self.flags)
        self.assertEqual(server.deliver(self.github.open_issue(DECIDED)), 202)
        server.wait_for_log("issues: write")
        wait_for(lambda: server.health() == {"schema": 1, "status": "failing", "waiting": 1}, "the bad news")
        self.github.faults = []
        server.drain()
        self.only_comment(1)
        self.assertEqual(server.health()["status"], "ok")

    def test_health_knows_that_deliveries_cannot_be_stored(self):
        server = Server(self, *self.flags)
        (self.folder / "state/deliveries").rename(self.folder / "away")
        self.assertEqual(server.health()["status"], "failing")
        self.assertIn("cannot be stored", server.health()["problem"])
        self.assertEqual(server.deliver(self.github.open_issue(DECIDED)), 503)
        (self.folder / "away").rename(self.folder / "state/deliveries")
        self.assertEqual(server.health(), {"schema": 1, "status": "ok", "waiting": 0})
        self.assertEqual(list((self.folder / "state/deliveries").iterdir()), [])

    def test_waiting_files_of_each_kind(self):
        self.github.open_issue(DECIDED)
        folder = self.folder / "state/deliveries"
        folder.mkdir(parents=True)
        jobs = ["1 acme/nets#1\n", "1 acme/hidden#2\n", "1 acme/nets#1\n.....", "1 ../x#1\n", "2 acme/nets#1\n"]
        for number, job in enumerate(jobs, 1):
            (folder / f"{number}.job").write_text("checkfail-bot job " + job)
        self.assertIn("a newer checkfail-bot left this", self.serve(CHECKFAIL_WEBHOOK_SECRET=SECRET))
        (folder / "5.job").unlink()
        Server(self, *self.flags).drain()
        self.only_comment(1)
        self.assertEqual(sorted(file.name for file in folder.iterdir()), ["2.failed", "3.failed", "4.failed"])


if __name__ == "__main__":
    unittest.main()
