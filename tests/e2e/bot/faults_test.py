"""The bot against a GitHub that refuses, limits, fails and drops replies."""

import json
import ssl
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor

from github_mock import TOKEN, Fault
from harness import DECIDED, UNDECIDED, GitHubCase, run


class Faults(GitHubCase):
    def setUp(self):
        super().setUp()
        self.event = self.github.open_issue(DECIDED)

    def pauses_after(self, part):
        """The seconds between each request whose path has this part and the next request."""
        pairs = zip(self.github.requests, self.github.requests[1:])
        return [b["time"] - a["time"] for a, b in pairs if part in f"{a['method']} {a['path']}"]

    def test_a_lost_reply_gives_one_comment(self):
        for status in (0, 502):
            event = self.github.open_issue(DECIDED)
            self.github.faults = [Fault("POST", status, takes_effect=True)]
            self.assertIn("up to date", self.handle(event))
            self.only_comment(event["issue"]["number"])
        self.assertEqual(len(self.github.writes()), 2)

    def test_failed_reads_and_writes_are_tried_again(self):
        self.github.faults = [Fault("GET .*/issues/1$", 0), Fault("GET .*/comments", 503), Fault("POST", 500)]
        self.handle(self.event)
        self.github.issues[1]["body"] = UNDECIDED
        self.github.faults = [Fault("PATCH", 502)]
        self.handle(self.event)
        self.assertIn("not certain", self.only_comment(1))

    def test_rate_limits_are_waited_out(self):
        secondary = "You have exceeded a secondary rate limit."
        self.github.faults = [Fault("POST", 429, {"Retry-After": 1}), Fault("POST", 403, {"Retry-After": 2}, secondary)]
        self.handle(self.event)
        self.only_comment(1)
        self.assertGreaterEqual(self.pauses_after("POST")[0], 1)
        self.assertGreaterEqual(self.pauses_after("POST")[1], 2)

    def test_nothing_is_sent_while_a_long_limit_lasts(self):
        spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
        for fault in [
            Fault("GET", 403, spent, "API rate limit exceeded"),
            Fault("GET", 200, spent, takes_effect=True),
            Fault("GET", 403, {}, "You have exceeded a secondary rate limit."),
        ]:
            self.github.faults, self.github.requests = [fault], []
            self.assertIn("(a rate limit)", self.bot("show", "acme/nets#1", "--patience", "30", status=2).stderr)
            self.assertEqual(len(self.github.requests), 1)

    def test_writes_are_a_second_apart(self):
        self.github.files[".checkfail-bot.toml"] = 'format = 1\n[labels.framework]\npytorch = "torch"\n'
        self.flags = ["--url", self.github.url]
        self.handle(self.event)
        comment, label = self.github.writes()
        self.assertGreaterEqual(label["time"] - comment["time"], 1)

    def test_a_failed_search_costs_neither_the_answer_nor_the_links(self):
        event = self.github.open_issue(DECIDED)
        self.handle(event)
        spent = {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": int(time.time()) + 3000}
        self.github.faults = [Fault("search", 403, spent), Fault(r"issues\?", 422)]
        self.assertIn("up to date", self.handle(event))
        self.assertIn("#1 (open)", self.only_comment(2))

    def test_an_attachment_that_fails_once_is_fetched_again(self):
        self.github.downloads["/acme/nets/files/1/a.log"] = DECIDED.encode()
        self.github.faults = [Fault("a.log", 503)]
        self.handle(self.github.open_issue(self.github.url + "/acme/nets/files/1/a.log."))
        self.assertIn("build.cpu-only", self.only_comment(2))

    def test_a_bad_token_is_told_what_it_lacks(self):
        self.assertIn("wrong or has expired", self.handle(self.event, token="another-token", status=2))
        self.assertIn("set CHECKFAIL_TOKEN", self.handle(self.event, token="", status=2))
        self.github.faults = [Fault("POST", 403, message=f"Resource not accessible by integration {TOKEN}")]
        self.assertIn("the token needs the permission `issues: write`", self.handle(self.event, status=2))
        self.assertEqual(len(self.github.writes()), 1)

    def test_an_issue_that_is_gone_or_locked_is_no_failure(self):
        for status in (404, 410):
            self.github.faults = [Fault("GET .*/issues/1$", status, times=2)]
            self.assertIn("skipped: it was deleted or transferred", self.handle(self.event))
        self.github.faults = [Fault("GET .*/issues", 404, times=3)]
        self.assertIn("the token needs", self.handle(self.event, status=2))

        self.github.faults = [Fault("POST", 403, message="Unable to create comment because issue is locked.")]
        self.github.on_request = lambda method, path: method == "POST" and self.github.issues[1].update(locked=True)
        self.assertIn("skipped: it is locked", self.handle(self.event))
        self.github.issues[1]["number"] = 77
        self.assertIn("skipped: it was deleted or transferred", self.handle(self.event))

    def test_a_crowded_thread_costs_few_requests(self):
        for number in range(300):
            self.github.comment(1, "Same here.", f"bystander{number}")
        self.assertIn("commented", self.handle(self.event))
        self.assertLessEqual(len(self.github.requests), 25)
        self.github.writers.add("bystander7")
        self.assertIn("a maintainer has answered", self.handle(self.event))

    def test_issues_write_is_enough(self):
        self.github.faults = [Fault("contents", 403, message="Resource not accessible by integration")]
        self.assertIn("`contents: read`", self.handle(self.event))
        self.only_comment(1)

    def test_another_apps_token_needs_its_login(self):
        self.github.login = "triage[bot]"
        self.assertIn("pass --login 'triage[bot]'", self.handle(self.event, status=2))
        self.assertEqual(self.github.said(1), [])
        self.handle(self.event, "--login", "triage[bot]")
        self.only_comment(1)

    def test_the_token_goes_to_the_tracker_alone(self):
        other = self.mock()
        self.github.faults = [Fault("GET", 301, {"Location": other.url + "/api/v3/user"})]
        self.assertIn("redirects away", self.handle(self.event, status=2))
        self.assertIn("is not on", self.bot("show", other.url + "/acme/nets/issues/1", status=2).stderr)
        self.github.comment(1, "Hello", "bystander")
        link = {"Link": f'<{other.url}/api/v3/x?page=2>; rel="next"'}
        self.github.faults = [Fault("GET .*/comments", 200, link, takes_effect=True)]
        self.event["issue"]["url"] = self.event["issue"]["comments_url"] = other.url
        (self.folder / "token").write_text(TOKEN + "\r\n")
        self.handle(self.event, "--token-file", self.folder / "token", token="")
        self.only_comment(1)
        self.assertEqual(other.requests, [])

    def test_concurrent_runs_leave_one_comment(self):
        everyone = threading.Barrier(3)  # Each has seen no comment before any posts one.
        self.github.on_request = lambda method, path: method == "POST" and everyone.wait(300)
        with ThreadPoolExecutor(3) as pool:
            list(pool.map(self.handle, [self.event] * 3))
        self.only_comment(1)

    def test_a_thread_that_moves_during_a_run_is_read_again(self):
        self.github.on_request = lambda method, path: method == "POST" and self.github.issues[1].update(body=UNDECIDED)
        self.handle(self.event)
        self.assertIn("not certain", self.only_comment(1))

    def test_certificates_are_checked(self):
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificate, key)
        self.github = self.mock(tls)
        self.flags = ["--url", self.github.url]
        self.github.open_issue(DECIDED)
        self.assertIn("certificate", self.bot("show", "acme/nets#1", status=2).stderr)
        self.assertIn("build.cpu-only", self.bot("show", "acme/nets#1", SSL_CERT_FILE=str(certificate)).stdout)

    def test_bad_input_is_named(self):
        wrong_name = json.dumps({**self.event, "repository": {"full_name": "acme/../user"}})
        for text, message in [
            ("{", "not a JSON object"),
            ("[" * 100000, "not a JSON object"),
            (wrong_name, "full_name"),
        ]:
            self.assertIn(message, self.bot("handle", "-", stdin=text, status=2).stderr)
        self.assertIn("cannot open", self.bot("handle", self.folder / "absent.json", status=2).stderr)
        self.assertIn("unknown option '--token'", self.bot("handle", f"--token={TOKEN}", status=2).stderr)
        self.assertIn("needs --url", run("checkfail-bot", "handle", "--tracker", "gitea").stderr)
        self.assertEqual(self.github.requests, [])


if __name__ == "__main__":
    unittest.main()
