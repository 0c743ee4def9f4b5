"""What the bot makes of earlier issues, and of a thread that moves on."""

import json
import unittest

from github_mock import REPOSITORY
from harness import DECIDED, UNDECIDED, UNKNOWN, GitHubCase, traceback

OWN = "/srv/env/lib/python3.10/site-packages/acme_nets/shards.py"
INDEX = "ValueError: shard index has 12 entries, but the manifest lists 16 shards"
SHARDS = traceback(INDEX, OWN)
YAML = traceback("ModuleNotFoundError: No module named 'yaml'")
CAFFE = "F0102 03:04:05.678901 42 syncedmem.cpp:71] Check failed: error == cudaSuccess (2 vs. 0)  out of memory\n"
SMI = """```
| NVIDIA-SMI 384.130                Driver Version: 384.130                   |
|   0  GeForce GTX 1080    Off  | 00000000:01:00.0  On |                  N/A |
| 27%   35C    P8     9W / 180W |   {}MiB /  8119MiB |      0%      Default |
```"""
FIXED = ("owner", "Fixed in 2.1.")


class History(GitHubCase):
    def setUp(self):
        super().setUp()
        self.github.writers.add("owner")

    def configure(self, text):
        self.github.files[".checkfail-bot.toml"] = "format = 1\n" + text

    def answer_after(self, earlier, now, *comments, labels=(), **closing):
        """What it says on the second of only two issues."""
        self.github.issues.clear()
        self.github.open_issue(earlier, labels=[{"name": name} for name in labels])
        for author, body in comments:
            self.github.comment(1, body, author)
        self.github.close_issue(1, **closing)
        self.handle(self.github.open_issue(now, "newcomer"))
        return "".join(self.github.said(2))


class SameCrash(History):
    def test_it_is_linked_across_pastes_and_releases(self):
        for now in [
            f"```\n{INDEX}\n```",
            f"When I run it, I get the error {INDEX}",
            SHARDS.replace("12", "7").replace("line 7", "line 90").replace("/srv", "/opt"),
            traceback(INDEX + ". Rebuild it with acme-reindex.", OWN),
            traceback("ValueError: the manifest lists 4 shards while the shard index has only 3 entries", OWN),
        ]:
            self.assertIn("same error: #1 (closed)", self.answer_after(SHARDS, now), now)

    def test_lookalikes_are_not(self):
        none = "AttributeError: 'NoneType' object has no attribute 'shape'"
        for earlier, now in [
            (SHARDS, SHARDS.replace("in train", "in export")),
            (SHARDS, SHARDS.replace("ValueError", "KeyError")),
            (SHARDS, SHARDS.replace("shard index", "label index")),
            (YAML, YAML.replace("yaml", "cv2")),
            (traceback(none), f"```\n{none}\n```"),
            (traceback(none), traceback(none, OWN)),
            ("```\nKeyError: 'a'\n```",) * 2,
        ]:
            self.assertNotIn("#1", self.answer_after(earlier, now, FIXED), now)

    def test_the_projects_own_package_gets_the_link_and_no_advice(self):
        self.configure('packages = ["acme_nets"]')
        shapes = traceback("RuntimeError: mat1 and mat2 shapes cannot be multiplied (4x10 and 20x5)", OWN)
        said = self.answer_after(shapes, shapes, FIXED)
        self.assertIn("**Solved before** in #1", said)
        self.assertNotIn("cause", said)

    def test_an_incidental_error_line_in_a_reply_is_not_that_issues_crash(self):
        line = "```\nggml_cuda_init: failed to initialize CUDA: no CUDA-capable device is detected\n```"
        self.assertIn("#1", self.answer_after(line, line))
        self.assertNotIn("#1", self.answer_after("It is slow.", line, ("reporter", line), FIXED))

    def test_mere_guesses_are_folded_under_the_link(self):
        own = traceback(INDEX)
        self.assertRegex(self.answer_after(own, own), r"(?s)-->\n\*\*Reported before.*<details>.*not certain")

    def test_a_thread_that_moved_on_solved_its_last_error(self):
        thread = [("reporter", "That fixed it, now I get\n" + UNKNOWN), FIXED]
        self.assertIn("#1 (closed)", self.answer_after(SHARDS, SHARDS, *thread))
        self.assertIn("**Solved before**", self.answer_after(SHARDS, UNKNOWN, *thread))


class Resolutions(History):
    def test_what_solved_it_leads(self):
        advice = ("owner", "Can you try deleting the cache?")
        for comments, closing, wanted in [
            ([], {"pull": 31}, f"[pull request 31](<{self.github.url}/{REPOSITORY}/pull/31>)"),
            ([], {"pull": 31, "labels": ["stale"]}, "pull request 31"),
            ([], {"commit": "ab" * 20}, f"/{REPOSITORY}/commit/{'ab' * 20}>)"),
            ([FIXED, ("passerby", "Fixed by my miner.")], {}, "A maintainer wrote there:\n\n> Fixed in 2.1.\n"),
            ([advice, ("reporter", "Thanks, that worked!")], {}, "> Can you try deleting the cache?\n"),
            ([("reporter", "Solved by reindexing.")], {}, "Its reporter wrote there:\n\n> Solved by reindexing.\n"),
        ]:
            first = self.answer_after(SHARDS, SHARDS, *comments, **closing).split("\n", 1)[1]
            self.assertTrue(first.startswith("**Solved before** in #1"), first)
            self.assertIn(wanted, first)

    def test_closed_is_not_solved(self):
        for comments, closing in [
            ([], {}),
            ([], {"pull": 31, "merged_at": None}),
            ([], {"pull": 31, "merged_at": "2025-01-01T00:00:00Z"}),
            ([FIXED], {"reason": "not_planned"}),
            ([FIXED], {"labels": ["Status: Stale"]}),
            ([FIXED, ("stale[bot]", "This issue was closed because it has been inactive.")], {}),
            ([FIXED, ("reporter", "I still get it with 2.1.")], {}),
            ([("owner", "Try deleting the cache.")], {}),
            ([("owner", "I think you need to rebuild.")], {}),
            ([("owner", "You need to rebuild."), ("reporter", "```\nmake clean\n```")], {}),
            ([("owner", "This will be fixed in 2.1.")], {}),
            ([("passerby", "Fixed by running my script."), ("reporter", "That worked.")], {}),
        ]:
            said = self.answer_after(SHARDS, SHARDS, *comments, **closing)
            self.assertIn("#1 (closed)", said, (comments, closing))
            self.assertNotIn("Solved", said)

    def test_it_replaces_a_general_fix_that_it_contradicts(self):
        said = self.answer_after(YAML, YAML, ("owner", "Do not install pyyaml. You need to use our image."))
        self.assertNotIn("pip install", said)
        said = self.answer_after(YAML, YAML, ("owner", "You need to activate the environment."))
        self.assertRegex(said, r"(?s)activate.*If that does not help.*pip install pyyaml.*<details>")
        self.assertRegex(self.answer_after(YAML, YAML, pull=31), r"(?s)pull request 31.*<details>.*pip install pyyaml")

    def test_a_quote_is_inert_and_is_no_reason_to_edit_later(self):
        said = self.answer_after(
            SHARDS, SHARDS, ("reporter", "Solved by @all #9 <b> https://example.org a@example.org 77")
        )
        self.assertIn("> Solved by `@all` `#9` `<b>` `https://example.org` `[address]` 77\n", said)
        self.github.comment(2, "Looking into it.", "owner")
        self.handle(self.github.comment(2, "Thanks.", "newcomer"))
        self.assertEqual(self.only_comment(2), said)

    def test_export_says_how_it_was_closed(self):
        self.answer_after(SHARDS, SHARDS, FIXED, pull=31)
        now, earlier = map(json.loads, self.bot("export", REPOSITORY).stdout.splitlines())
        self.assertEqual((earlier["stateReason"], earlier["closedAt"]), ("COMPLETED", "2025-03-01T12:00:01Z"))
        self.assertEqual([pull["number"] for pull in earlier["closedByPullRequestsReferences"]], [31])
        self.assertEqual(earlier["comments"][0]["authorAssociation"], "COLLABORATOR")
        self.assertEqual((now["closedAt"], now["closedByCommit"]), (None, None))


class Threads(History):
    def test_the_latest_error_leads(self):
        self.handle(self.github.open_issue(DECIDED))
        self.handle(self.github.comment(1, "That fixed it, now I get\n" + YAML))
        self.assertRegex(self.only_comment(1), r"(?s)python.module-missing.*The latest error, from your reply")
        self.assertNotIn("Torch", self.only_comment(1))
        self.handle(self.github.comment(1, DECIDED))
        self.assertIn("build.cpu-only", self.only_comment(1))

    def test_a_failing_command_that_it_asked_for_is_no_new_error(self):
        self.handle(self.github.open_issue(UNDECIDED))
        self.handle(self.github.comment(1, "```\nFailed to initialize NVML: Driver/library version mismatch\n```"))
        self.assertNotIn("The latest error", self.only_comment(1))

    def test_nvidia_smi_moves_the_answer(self):
        self.handle(self.github.open_issue(CAFFE))
        self.handle(self.github.comment(1, SMI.format(7800)))
        self.assertRegex(self.only_comment(1), r"Likely cause.*7800 MiB.*`memory.gpu-held`")
        self.github.comments[1][-1]["body"] = SMI.format(11)
        self.handle(self.github.event(1))
        self.assertRegex(self.only_comment(1), r"(?s)`memory.gpu-exhausted`.*only 11 MiB")

    def test_a_request_for_the_log_is_no_answer(self):
        for words, stays in [
            ("Thanks for the report. Could you post the full traceback?", True),
            ("Traceback, please.", True),
            ("Try the nightly build, and post the log.", False),
            ("I can see the error too.", False),
            ("That is a bug in our loader. Which version do you have?", False),
        ]:
            number = self.github.open_issue("It crashes.")["issue"]["number"]
            self.github.comment(number, words, "owner")
            self.handle(self.github.comment(number, DECIDED))
            self.assertEqual(bool(self.github.said(number)), stays, words)

    def test_feature_requests_and_what_the_project_skips(self):
        self.configure("[skip]\nlabels = ['Question']\ntypes = ['Task']\ntitles = ['^\\[ci\\]']")
        for more, reason in [
            ({"title": "[Feature]: fall back to the CPU"}, "feature request"),
            ({"labels": [{"name": "enhancement"}]}, "feature request"),
            ({"type": {"name": "Feature"}}, "feature request"),
            ({"labels": [{"name": "question"}]}, "the label question"),
            ({"type": {"name": "Task"}}, "the type Task"),
            ({"title": "[CI] nightly"}, "its title"),
        ]:
            self.assertIn(reason, self.handle(self.github.open_issue(DECIDED, **more)))
        wish = "It would be nice to have a fallback, in place of\n" + DECIDED
        self.assertIn("feature request", self.handle(self.github.open_issue(wish)))
        self.assertEqual(self.github.writes(), [])
        self.assertIn("commented", self.handle(self.github.open_issue(wish, title="[Bug]: no GPU")))
        self.assertIn("commented", self.handle(self.github.comment(1, "/checkfail", "owner")))
        self.configure("skip.titles = ['(']")
        self.assertIn("not a valid regular expression", self.handle(self.github.event(1), status=2))

    def test_a_templates_example_is_not_the_reporters_crash(self):
        template = "Paste your error, like this:\n" + YAML
        self.github.files[".github/ISSUE_TEMPLATE/bug.md"] = "---\nname: Bug\n---\n" + template
        self.assertIn("stays silent", self.handle(self.github.open_issue(template)))
        self.handle(self.github.open_issue(template + DECIDED))
        self.assertIn("build.cpu-only", self.only_comment(2))
        self.handle(self.github.open_issue(YAML.replace("step()", "import yaml")))
        self.assertIn("python.module-missing", self.only_comment(3))

    def test_own_rules_speak_inside_own_packages_and_link(self):
        self.configure('packages = ["acme_nets"]')
        self.github.files[".checkfail/shards.toml"] = """format = 1
[[signature]]
id = "acme.shards"
message = 'the manifest lists (?P<what>.*)'
causes = "config.invalid"
owner = "program"
likely = true
fix = [{ text = "See [the FAQ](https://example.org/faq#a), https://example.org/b (and #17). Not {what} or https://example.org/{what}" }]
"""
        self.handle(self.github.open_issue(SHARDS.replace("16 shards", "#18")))
        self.assertIn(
            "See [the FAQ](https://example.org/faq#a), <https://example.org/b> (and #17). "
            "Not `#18` or `https://example.org/#18`\n",
            self.only_comment(1),
        )

    def test_the_probe_offer_says_how_to_get_it(self):
        event = self.github.open_issue(UNDECIDED)
        self.handle(event, "--about", "https://example.org/checkfail")
        self.assertIn("To get it, see [checkfail's page](<https://example.org/checkfail>)", self.only_comment(1))
        self.configure('probe_install = "pip install acme-nets[doctor]"')
        self.handle(event)
        self.assertIn("To get it:\n\n```sh\npip install acme-nets[doctor]\n```", self.only_comment(1))


if __name__ == "__main__":
    unittest.main()
