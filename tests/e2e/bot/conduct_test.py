"""What the bot says, and when it keeps quiet."""

import gzip
import io
import json
import unittest
import zipfile

from github_mock import BOT, REPOSITORY
from harness import DECIDED, TORCH, UNDECIDED, UNKNOWN, GitHubCase, probe_report, run, traceback

LEAKED = "hf_" + "Zq8Lm3Vx7Kp2Rt9Wb4Nc6Yd1Hf5Js0Ga"
WOMBAT_RULE = """format = 1
[[signature]]
id = "zoo.wombat"
message = 'the wombat has left'
causes = "config.invalid"
likely = true
fix = [{ text = "Close the burrow's door." }]
"""


class Speaking(GitHubCase):
    def test_one_comment_follows_the_thread(self):
        self.handle(self.github.open_issue(UNDECIDED))
        self.assertIn("```sh\npython -m pip list\nnvidia-smi\n```", self.only_comment(1))
        self.assertIn("`checkfail probe --format json`", self.only_comment(1))

        confirming = probe_report(self.folder, cuda=None)
        self.github.comment(1, "Mine:\n" + confirming, "bystander")
        quoted = "".join(f"> {line}\n" for line in confirming.splitlines())
        self.assertIn("up to date", self.handle(self.github.comment(1, quoted + "\nHow did you get that?")))

        self.handle(self.github.comment(1, probe_report(self.folder, cuda="12.1")))
        self.assertIn("rules out `build.cpu-only`", self.only_comment(1))
        self.assertRegex(self.only_comment(1), r"Possible causes:\n\n- .*`(driver|device)\.")
        self.handle(self.github.comment(1, confirming))
        self.assertRegex(self.only_comment(1), r"\*\*Confirmed cause:.*`build.cpu-only`")
        self.assertEqual([w["method"] for w in self.github.writes()], ["POST", "PATCH", "PATCH"])

    def test_a_probe_report_from_another_environment_does_not_count(self):
        self.github.open_issue(UNDECIDED)
        self.handle(self.github.comment(1, probe_report(self.folder, cuda="12.1", root="/srv/other")))
        self.assertIn("Your probe report was not used as evidence", self.only_comment(1))
        self.assertNotIn("ruled out", self.only_comment(1))

    def test_an_answer_has_cause_evidence_fix_and_folded_details(self):
        self.handle(self.github.open_issue(None, title="Help"))
        self.assertEqual(self.github.said(1), [])
        self.handle(self.github.comment(1, DECIDED))
        self.assertRegex(
            self.only_comment(1),
            r"(?s)^<!-- checkfail-bot 1 fingerprint=1-\w{16} -->\n\*\*Likely cause:.*`build.cpu-only`.*"
            r"From your reply:.*Torch not compiled.*\*\*Fix\.\*\*.*--force-reinstall.*<details>.*fingerprint.*</details>",
        )
        self.github.comments[1][0]["body"] = "Never mind."
        self.handle(self.github.event(1))
        self.assertNotIn("Torch", self.only_comment(1))

    def test_the_title_counts_only_where_the_text_has_no_failure(self):
        title = "AssertionError: Torch not compiled with CUDA enabled"
        self.handle(self.github.open_issue("See the title.", title=title))
        self.assertIn("From the title", self.only_comment(1))
        self.assertIn("no rule matches", self.handle(self.github.open_issue(UNKNOWN, title=title)))

    def test_it_asks_only_for_what_is_missing_and_can_be_had(self):
        self.handle(self.github.open_issue(UNDECIDED.replace("/srv/env/lib/python3.10/", "C:\\env\\Lib\\")))
        self.assertIn("nvidia-smi", self.only_comment(1))
        self.assertNotIn("checkfail probe", self.only_comment(1))
        self.handle(self.github.comment(1, "| NVIDIA-SMI 551.23   Driver Version: 551.23   CUDA Version: 12.4 |"))
        self.assertNotIn("\nnvidia-smi\n", self.only_comment(1))
        self.handle(self.github.open_issue("OS: macOS 14\n" + UNDECIDED))
        self.assertNotIn("\nnvidia-smi\n", "".join(self.github.said(2)))

    def test_without_an_answer_or_a_question_it_is_silent(self):
        general = traceback("MemoryError")
        for text, reason in [
            ("Please add a dark theme.", "no failure"),
            (UNKNOWN, "no rule matches"),
            ("Killed", "is inconclusive"),
            (general, "no specific fix"),
        ]:
            self.assertIn(reason, self.handle(self.github.open_issue(text)))
        self.assertEqual(self.github.writes(), [])

    def test_hostile_text_stays_text_and_secrets_stay_out(self):
        hostile = f"``` @everyone #1 <img src=x> </details> {LEAKED} ann@example.org /home/ann/x " + "y" * 70000
        self.handle(
            self.github.open_issue(traceback(f"AssertionError: Torch not compiled with CUDA enabled {hostile}"))
        )
        self.assertRegex(
            self.only_comment(1), r"\n````text\n.* ``` @everyone #1 .*\[token\] \[address\] ~/x .*\n````\n"
        )
        self.assertEqual(self.only_comment(1).count("@everyone"), 1)
        self.assertLess(len(self.only_comment(1)), 5000)


class Manners(GitHubCase):
    def test_it_stands_down_until_a_maintainer_asks(self):
        self.github.writers.add("private-member")
        for author, association in [("owner", "OWNER"), ("private-member", "CONTRIBUTOR")]:
            number = self.github.open_issue(DECIDED)["issue"]["number"]
            self.github.comment(number, "Looking into it.", author, association)
            self.assertIn("a maintainer has answered", self.handle(self.github.event(number)))
        self.assertIn("a maintainer has answered", self.handle(self.github.comment(2, "/checkfail", "bystander")))
        self.assertIn("it is closed", self.handle(self.github.open_issue(DECIDED, state="closed")))
        self.assertIn("older than 7 days", self.handle(self.github.open_issue(DECIDED, days_ago=8)))
        self.assertIn("older than 7 days", self.handle(self.github.comment(4, "/checkfail")))
        self.assertEqual(self.github.writes(), [])
        for number in (2, 3, 4):
            self.handle(self.github.comment(number, "/checkfail", "private-member"))
            self.assertIn("build.cpu-only", self.only_comment(number))
        self.assertEqual(self.github.issues[3]["state"], "closed")

    def test_what_the_reporter_edits_out_leaves_its_comment_after_it_stood_down(self):
        report = traceback("AssertionError: Torch not compiled with CUDA enabled for opensesame", TORCH)
        for number, state in [(1, "open"), (2, "closed")]:
            self.handle(self.github.open_issue(report))
            before = self.only_comment(number)
            self.assertIn("opensesame", before)
            self.github.issues[number]["state"] = state
            if state == "open":
                self.github.comment(number, "Looking into it.", "owner", "OWNER")
            self.assertIn("skipped", self.handle(self.github.comment(number, probe_report(self.folder, None))))
            self.assertEqual(self.only_comment(number), before)

            self.github.issues[number]["body"] = report.replace("opensesame", "xxx")
            self.handle(self.github.event(number))
            self.assertNotIn("opensesame", self.only_comment(number))
            self.assertIn("**Likely cause:**", self.only_comment(number))

    def test_another_releases_wording_is_no_reason_to_edit(self):
        self.handle(self.github.open_issue(DECIDED))
        self.github.comments[1][0]["body"] = older = self.only_comment(1).replace("**Fix.**", "**Remedy.**")
        self.github.comment(1, "Looking into it.", "owner", "OWNER")
        self.handle(self.github.comment(1, "Thanks."))
        self.assertEqual(self.only_comment(1), older)

    def test_it_never_answers_a_bot_or_a_pull_request(self):
        self.github.files[".checkfail-bot.toml"] = 'format = 1\nbots = ["Nightly"]\n'
        for author in ("ci[bot]", "release-bot", "nightly"):
            self.assertIn("a bot", self.handle(self.github.open_issue(DECIDED, author)))
        self.assertIn("a bot", self.handle(self.github.comment(1, "/checkfail", "owner", "OWNER")))
        self.assertIn("pull request", self.handle(self.github.open_issue(DECIDED, pull_request={"url": "x"})))
        self.assertEqual(self.github.writes(), [])

    def test_its_comment_is_known_by_marker_and_author_on_any_page(self):
        self.github.open_issue(DECIDED)
        self.github.comment(1, "<!-- checkfail-bot 1 -->\nA forgery", "bystander")
        self.github.comment(1, "Welcome! You wrote: <!-- checkfail-bot 1 -->", BOT, "MEMBER")
        for _ in range(120):
            self.github.comment(1, "Same here.", "bystander")
        self.handle(self.github.event(1))
        self.assertIn("up to date", self.handle(self.github.event(1)))
        self.assertEqual([w["method"] for w in self.github.writes()], ["POST"])
        self.github.comments[1][-1]["body"] = "<!-- checkfail-bot 2 -->\n"
        self.assertIn("a newer checkfail-bot", self.handle(self.github.event(1)))

    def test_dry_runs_and_show_change_nothing(self):
        self.github.files[".checkfail-bot.toml"] = 'format = 1\n[labels.framework]\npytorch = "torch"\n'
        event = self.github.open_issue(DECIDED)
        dry = self.bot("handle", "-", "--dry-run", stdin=json.dumps(event))
        self.assertIn("would set the label torch", dry.stderr)
        self.assertEqual(self.bot("show", event["issue"]["html_url"]).stdout, dry.stdout)
        self.assertEqual(self.bot("show", "1", "--repo", REPOSITORY, "--dry-run").stdout, dry.stdout)
        self.assertEqual(self.github.writes(), [])
        self.handle(event)
        self.assertEqual(self.only_comment(1), dry.stdout)


class Settings(GitHubCase):
    def configure(self, text):
        self.github.files[".checkfail-bot.toml"] = "format = 1\n" + text

    def test_rules_come_from_the_default_branch_and_not_the_working_folder(self):
        (self.folder / ".checkfail").mkdir()
        (self.folder / ".checkfail/zoo.toml").write_text(WOMBAT_RULE)
        self.assertIn("no rule matches", self.handle(self.github.open_issue(UNKNOWN), cwd=self.folder))
        self.github.files[".checkfail/animals/zoo.toml"] = WOMBAT_RULE
        self.handle(self.github.event(1))
        self.assertIn("Close the burrow's door.", self.only_comment(1))

    def test_muted_causes_own_packages_and_no_questions(self):
        self.configure('mute = ["build.*"]')
        self.assertIn("build.cpu-only is muted", self.handle(self.github.open_issue(DECIDED)))
        self.configure('speak = "answers"')
        self.assertIn("stays silent", self.handle(self.github.open_issue(UNDECIDED)))
        self.configure('packages = ["acme-nets"]')
        error = "RuntimeError: mat1 and mat2 shapes cannot be multiplied (4x10 and 20x5)"
        inside = traceback(error, "/srv/env/lib/python3.10/site-packages/acme_nets/head.py")
        self.assertIn("acme_nets, the project's own", self.handle(self.github.open_issue(inside)))
        self.assertEqual(self.github.writes(), [])
        self.assertIn("commented", self.handle(self.github.open_issue(traceback(error))))

    def test_labels_only_and_people_have_the_last_word(self):
        self.configure('speak = "labels-only"\n[labels]\nframework = { pytorch = "torch" }\ncause."build.*" = "set up"')

        def labels_after(event):
            self.handle(event)
            return sorted(label["name"] for label in self.github.issues[1]["labels"])

        self.assertEqual(labels_after(self.github.open_issue(DECIDED)), ["set up", "torch"])
        self.github.label(1, "torch", "owner", added=False)
        self.github.issues[1]["body"] = UNDECIDED
        self.assertEqual(labels_after(self.github.event(1)), [])
        self.github.label(1, "set up", "owner")
        self.assertEqual(labels_after(self.github.event(1)), ["set up"])
        self.assertEqual(self.github.said(1), [])

    def test_bad_settings_stop_it_and_say_where(self):
        event = self.github.open_issue(DECIDED)
        self.configure('mute = ["build.cpu-onyl"]')
        self.assertRegex(self.handle(event, status=2), r"toml:2:9: .*did you mean 'build.cpu-only'")
        self.github.files[".checkfail-bot.toml"] = "format = 2\nshout = true"
        self.assertIn("upgrade checkfail-bot", self.handle(event, status=2))
        self.assertEqual(self.github.writes(), [])


class Duplicates(GitHubCase):
    def test_three_earlier_ones_are_linked_closed_first(self):
        self.github.open_issue(DECIDED.replace("in train", "in another_function"))
        self.github.open_issue(DECIDED, pull_request={"url": "x"})
        for state in ("open", "open", "open", "closed"):
            self.github.open_issue(DECIDED.replace("/srv", "/opt"), state=state, days_ago=400)
        for _ in range(40):
            self.github.open_issue("A wish.")
        event = self.github.open_issue(DECIDED)
        self.github.open_issue(DECIDED, state="closed")
        self.handle(event)
        self.assertIn("same error: #6 (closed), #3 (open), #4 (open)\n", self.only_comment(47))
        self.assertEqual(len(self.github.writes()), 1)

    def test_a_weak_fingerprint_links_nothing(self):
        self.github.open_issue("Killed")
        self.github.open_issue("Killed")
        self.handle(self.github.comment(2, "/checkfail", "owner", "OWNER"))
        self.assertIn("(weak)", self.only_comment(2))
        self.assertNotIn("#1", self.only_comment(2))


class Attachments(GitHubCase):
    def link(self, name, content):
        self.github.downloads[f"/user-attachments/files/7/{name}"] = content
        return f"[{name}]({self.github.url}/user-attachments/files/7/{name})\n"

    def test_a_zipped_log_is_read_through_a_redirect_without_the_token(self):
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("rank0.log", DECIDED)
        store = self.mock()
        store.downloads["/object"] = archive.getvalue()
        event = self.github.open_issue(self.link("logs.zip", store.url + "/object"))
        self.assertIn("not hosted by the tracker", self.handle(event))
        self.assertEqual(store.requests, [])
        self.handle(event, "--attachment-host", store.url)
        self.assertIn("From `logs.zip/rank0.log`, line 5", self.only_comment(1))
        self.assertEqual([request["headers"]["Authorization"] for request in store.requests], [None])
        self.handle(self.github.open_issue(DECIDED))
        self.assertIn("#1 (open)", self.only_comment(2))

    def test_other_hosts_and_other_peoples_files_are_left_alone(self):
        other = self.mock()
        path = "/user-attachments/files/7/a.log"
        disguised = other.url.replace("//", "//" + self.github.url.removeprefix("http://") + "@")
        self.github.open_issue(f"{other.url}{path} {disguised}{path}")
        self.github.comment(1, self.link("mine.log", DECIDED.encode()), "bystander")
        self.assertIn("no failure", self.handle(self.github.event(1)))
        self.assertEqual(other.requests, [])

    def test_size_is_capped_and_the_rest_is_still_read(self):
        links = self.link("huge.log", b"\n" * (26 << 20)) + self.link("loop.log", "loop.log")
        links += self.link("bomb.gz", gzip.compress((b"." * 4095 + b"\n") * (17 << 10), 1))
        self.handle(self.github.open_issue(DECIDED + links))
        for note in ("build.cpu-only", "larger than 25 MiB", "redirects too often", "more than 64 MiB"):
            self.assertIn(note, self.only_comment(1))

    def test_export_is_whole_and_redacted(self):
        self.handle(self.github.open_issue(f"{LEAKED} " + self.link("a.log", f"/home/ann/x\n{DECIDED}".encode())))
        self.github.comment(1, "Write to ann@example.org", "bystander")
        self.github.open_issue("A patch", pull_request={"url": "x"})
        for _ in range(120):
            self.github.open_issue(None, state="closed")
        exported = self.bot("export", REPOSITORY).stdout
        records = [json.loads(line) for line in exported.splitlines()]
        self.assertEqual([record["number"] for record in records], [*range(122, 2, -1), 1])
        self.assertEqual((records[0]["state"], records[0]["body"], records[0]["schema"]), ("CLOSED", "", 1))
        self.assertTrue(records[-1]["body"].startswith("[token] "))
        self.assertEqual([comment["body"] for comment in records[-1]["comments"]], ["Write to [address]"])
        self.assertEqual(records[-1]["attachments"], [{"name": "a.log", "text": "~/x\n" + DECIDED}])
        self.assertEqual(len(self.bot("export", REPOSITORY, "--limit", "2").stdout.splitlines()), 2)
        (self.folder / "issues.jsonl").write_text(exported)
        self.assertIn("build.cpu-only", run("checkfail", "triage", self.folder / "issues.jsonl").stdout)


if __name__ == "__main__":
    unittest.main()
