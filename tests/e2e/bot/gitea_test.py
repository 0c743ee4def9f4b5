"""From end to end: a real Gitea delivers its webhooks to the server, which answers through Gitea's API."""

import base64
import contextlib
import gzip
import json
import re
import unittest
import urllib.error

from gitea import Gitea
from harness import DECIDED, SECRET, UNDECIDED, Case, Server, from_conda_forge, probe_report, run, traceback, wait_for

PROGRAM = from_conda_forge("gitea", "1.25.5")
REPOSITORY = "/repos/owner/nets"
TEMPLATE = "Paste the error, for example:\n" + traceback("ModuleNotFoundError: No module named 'yaml'")
FILES = {
    ".gitea/issue_template/bug.md": "---\nname: Bug\nabout: A crash\n---\n" + TEMPLATE,
    ".checkfail-bot.toml": """format = 1
labels = { framework = { pytorch = "torch" }, cause = { "build.*" = "set-up" } }
""",
    ".checkfail/zoo.toml": """format = 1
[[signature]]
id = "zoo.wombat"
message = 'the wombat said (?P<words>.*)'
causes = "config.invalid"
likely = true
explain = "It said {words}"
fix = [{ text = "Close the burrow's door." }]
""",
}


class RealGitea(Case):
    def setUp(self):
        super().setUp()
        self.gitea = gitea = Gitea(self, PROGRAM)
        gitea.add_user("owner", "all")
        gitea.add_user("reporter", "write:issue,read:repository")
        gitea.add_user("helper", "write:issue,read:repository,read:user")
        gitea.add_user("weak", "read:issue,read:repository,read:user")
        gitea.start(self)
        self.flags = ["--tracker", "gitea", "--url", gitea.url]
        self.server = Server(self, *self.flags, token=gitea.tokens["helper"])

        # Private, so that attachments and rules need the token too.
        gitea.call("owner", "POST", "/user/repos", {"name": "nets", "private": True, "default_branch": "main"})
        for user, permission in [("helper", "write"), ("reporter", "read"), ("weak", "read")]:
            self.call("owner", "PUT", f"/collaborators/{user}", {"permission": permission})
        files = [
            {"operation": "create", "path": path, "content": base64.b64encode(text.encode()).decode()}
            for path, text in FILES.items()
        ]
        self.call("owner", "POST", "/contents", {"files": files})
        for name in ("torch", "set-up"):
            self.call("owner", "POST", "/labels", {"name": name, "color": "#888888"})
        hook = {"url": f"http://127.0.0.1:{self.server.port}/webhook", "content_type": "json", "secret": SECRET}
        self.call("owner", "POST", "/hooks", {"type": "gitea", "active": True, "events": ["issues"], "config": hook})

    def call(self, user, method, path, body=None):
        return self.gitea.call(user, method, REPOSITORY + path, body)

    def open_issue(self, body, user="reporter", title="It crashes"):
        return self.call(user, "POST", "/issues", {"title": title, "body": body})["number"]

    def reply(self, number, body, user="reporter"):
        return self.call(user, "POST", f"/issues/{number}/comments", {"body": body})["id"]

    def said(self, number):
        comments = self.call("owner", "GET", f"/issues/{number}/comments")
        return [comment["body"] for comment in comments if comment["user"]["login"] == "helper"]

    def await_comment(self, number, part):
        what = f"{part!r} on #{number}"
        wait_for(lambda: part in "".join(self.said(number)) or self.server.check_alive(), what)
        self.server.drain()
        (comment,) = self.said(number)
        return comment

    def labels(self, number):
        return sorted(label["name"] for label in self.call("owner", "GET", f"/issues/{number}/labels"))

    def bot(self, user, *arguments, **more):
        return run("checkfail-bot", *arguments, *self.flags, CHECKFAIL_TOKEN=self.gitea.tokens[user], **more)

    def test_the_life_of_some_issues(self):
        try:
            self.a_question_is_answered_by_a_probe_report()
            self.a_duplicate_is_linked()
            self.attachments_are_read()
            self.hostile_text_stays_text()
            self.a_maintainer_silences_and_recalls_it()
            self.a_weak_token_is_told_what_it_lacks()
            self.an_unknown_error_is_answered_from_the_issue_that_solved_it()
            self.the_closing_change_is_linked()
            self.the_answer_follows_the_thread()
            self.templates_and_feature_requests_get_no_answer()
            self.old_duplicates_are_found_and_all_is_exported()
        finally:
            print(self.server.log.read_text())

    def a_question_is_answered_by_a_probe_report(self):
        self.assertEqual(self.open_issue(UNDECIDED), 1)
        self.assertIn("checkfail probe", self.await_comment(1, "nvidia-smi"))
        self.assertEqual(self.labels(1), ["torch"])
        self.call("owner", "DELETE", "/issues/1/labels")
        self.reply(1, probe_report(self.folder, cuda=None))
        self.assertRegex(self.await_comment(1, "Confirmed cause"), r"(?s)`build.cpu-only`.*--force-reinstall")
        self.assertEqual(self.labels(1), ["set-up"])

    def a_duplicate_is_linked(self):
        self.call("owner", "PATCH", "/issues/1", {"state": "closed"})
        self.await_comment(self.open_issue("On another machine:\n" + UNDECIDED.replace("/srv", "/opt")), "#1 (closed)")

    def attachments_are_read(self):
        number = self.open_issue("The log is attached.")
        self.server.wait_for_log(f"#{number}: stays silent")
        self.gitea.attach("reporter", f"{REPOSITORY}/issues/{number}", "train.log.gz", gzip.compress(DECIDED.encode()))
        self.assertIn("build.cpu-only", self.await_comment(number, "From `train.log.gz`, line 5"))
        self.assertEqual(self.labels(number), ["set-up", "torch"])

        # The earlier one's crash is not in its text, so only the search for the bot's comment can find it.
        fingerprint = re.search(r"1-\w{16}", self.said(number)[0])[0]
        wait_for(lambda: self.call("owner", "GET", f"/issues?q={fingerprint}"), "Gitea's index")
        later = self.open_issue("A log will follow.", "owner")  # Through the API, only writers attach to comments.
        comment = self.reply(later, "Here it is.", "owner")
        self.server.wait_for_log(f"#{later}: stays silent")
        self.gitea.attach("owner", f"{REPOSITORY}/issues/comments/{comment}", "out.log", DECIDED.encode())
        self.assertIn(f"#{number} (open)", self.await_comment(later, "From `out.log`"))

        self.reply(later, probe_report(self.folder, cuda="12.1"), "owner")
        self.await_comment(later, "rules out `build.cpu-only`")
        self.assertEqual(self.labels(later), ["torch"])

    def hostile_text_stays_text(self):
        words = "@owner #2 owner/nets#2 !2 <h1>x</h1> </details> ``` `a`@owner [a](b) :smile: www.example.org $a$"
        comment = self.await_comment(self.open_issue(traceback(f"zoo.Error: the wombat said {words}")), "burrow's door")
        page = self.gitea.call(
            "owner", "POST", "/markdown", {"Text": comment, "Mode": "comment", "Context": "owner/nets"}
        )
        self.assertEqual(page.count("&lt;h1&gt;"), 2, page)
        self.assertNotRegex(page, r"<a |<h1|emoji|math")
        self.assertEqual(page.count("</details>"), 1)
        self.assertNotIn(
            "helper",
            [e["user"]["login"] for e in self.call("owner", "GET", "/issues/2/timeline") if "ref" in e["type"]],
        )

    def a_maintainer_silences_and_recalls_it(self):
        self.number = self.open_issue("It is slow.")
        self.reply(self.number, "That is our loader.", "owner")
        self.reply(self.number, DECIDED)
        self.server.wait_for_log(f"#{self.number}: skipped: a maintainer has answered")
        self.assertEqual(self.said(self.number), [])
        self.reply(self.number, "/checkfail", "owner")
        self.await_comment(self.number, "build.cpu-only")

    def a_weak_token_is_told_what_it_lacks(self):
        event = {"action": "edited", "issue": {"number": self.number}, "repository": {"full_name": "owner/nets"}}
        self.assertIn("needs the scope write:issue", self.bot("weak", "handle", "-", stdin=json.dumps(event)).stderr)
        self.assertIn("read:user", self.bot("reporter", "show", "owner/nets#2").stderr)

    def an_unknown_error_is_answered_from_the_issue_that_solved_it(self):
        error = "ValueError: shard index has 12 entries, but the manifest lists 16 shards"
        first = self.open_issue(traceback(error, "/srv/env/lib/python3.10/site-packages/nets/shards.py"))
        self.server.wait_for_log(f"#{first}: stays silent: no rule matches")
        self.reply(first, "The index is from an older release. Delete it and run `nets reindex --all`.", "owner")
        self.reply(first, "That fixed it, thanks!")
        self.call("owner", "PATCH", f"/issues/{first}", {"state": "closed"})
        second = self.open_issue(f"```\n{error.replace('12', '3')}\n```")
        self.assertRegex(
            self.await_comment(second, "Solved before"),
            rf"-->\n\*\*Solved before\*\* in #{first}\. A maintainer wrote there:\n\n> The index .* `nets reindex --all`",
        )

    def commit(self, path, message, **more):
        return self.call("owner", "POST", f"/contents/{path}", {"content": "eAo=", "message": message, **more})

    def await_closed(self, number):
        wait_for(lambda: self.call("owner", "GET", f"/issues/{number}")["state"] == "closed", "the issue to close")

    def the_closing_change_is_linked(self):
        error = traceback("RuntimeError: tokenizer vocabulary is newer than the checkpoint's embedding table")
        first = self.open_issue(error)
        commit = self.commit("a.txt", f"Resize the table\n\nFixes #{first}")["commit"]["sha"]
        self.await_closed(first)
        self.await_comment(self.open_issue(error), f"{self.gitea.url}/owner/nets/commit/{commit}")

        error = traceback("RuntimeError: sampler ran past the final bucket of its schedule")
        first = self.open_issue(error)
        self.commit("b.txt", "Stop in time", new_branch="stop")
        pull = self.call(
            "owner", "POST", "/pulls", {"head": "stop", "base": "main", "title": "Stop", "body": f"Fixes #{first}"}
        )

        def merged():
            with contextlib.suppress(urllib.error.HTTPError):  # Gitea refuses while it checks for conflicts.
                self.call("owner", "POST", f"/pulls/{pull['number']}/merge", {"Do": "merge"})
            return self.call("owner", "GET", f"/pulls/{pull['number']}")["merged"]

        wait_for(merged, "the merge")
        self.await_closed(first)
        self.await_comment(self.open_issue(error), f"[pull request {pull['number']}](<{pull['html_url']}>)")
        self.pull = pull["number"]

    def the_answer_follows_the_thread(self):
        number = self.open_issue("It will not start.")
        self.reply(number, "Could you post the traceback?", "owner")
        self.reply(number, DECIDED)
        self.await_comment(number, "build.cpu-only")
        self.reply(number, "That fixed it, now I get\n" + traceback("ModuleNotFoundError: No module named 'cv2'"))
        self.assertNotIn("Torch", self.await_comment(number, "python.module-missing"))
        self.assertNotIn("set-up", self.labels(number))

    def templates_and_feature_requests_get_no_answer(self):
        for text, title, reason in [
            (TEMPLATE, "Help", "stays silent"),
            (TEMPLATE, "Help again", "stays silent"),
            (DECIDED, "Feature request: fall back to the CPU", "skipped: it is a feature request"),
        ]:
            number = self.open_issue(text, title=title)
            self.server.wait_for_log(f"#{number}: {reason}")
            self.assertEqual(self.said(number), [])

    def old_duplicates_are_found_and_all_is_exported(self):
        # Pages hold four issues here, so the first is long off the list of the newest, and it never had a comment.
        self.server.stop()
        old = traceback("zoo.Error: the wombat said farewell forever")
        first, *_, last = [self.open_issue(text) for text in [old, "a", "b", "c", "d", old]]
        wait_for(lambda: len(self.call("owner", "GET", "/issues?q=farewell")) == 2, "Gitea's index")
        self.assertIn(f"#{first} (open)", self.bot("helper", "show", f"owner/nets#{last}").stdout)

        records = [json.loads(line) for line in self.bot("weak", "export", "owner/nets").stdout.splitlines()]
        self.assertEqual(
            sorted(record["number"] for record in records), [n for n in range(1, last + 1) if n != self.pull]
        )
        self.assertIn({"name": "train.log.gz", "text": DECIDED}, [a for r in records for a in r["attachments"]])
        self.assertNotIn("helper", [c["author"]["login"] for record in records for c in record["comments"]])


if __name__ == "__main__":
    unittest.main()
