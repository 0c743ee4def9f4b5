"""1,000 deliveries at once, with the server killed in the middle."""

import http.client
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor

from github_mock import Fault
from harness import GitHubCase, Server, wait_for

ISSUES = 900
REPEATS = 100


class Burst(GitHubCase):
    def test_nothing_is_lost_or_doubled(self):
        # Searching 900 equal reports for each other would only make the test slow.
        self.github.files[".checkfail-bot.toml"] = "format = 1\nlink_duplicates = false\n"
        events = []
        for number in range(ISSUES):
            event = self.github.open_issue("AssertionError: Torch not compiled with CUDA enabled\n")
            events += [event] * (2 if number % (ISSUES // REPEATS) == 0 else 1)
        self.assertEqual(len(events), 1000)
        self.github.faults = [
            Fault("POST .*7/comments", 0, times=10, takes_effect=True),
            Fault("POST .*3/c", 502, times=10),
        ]

        first = Server(self, *self.flags)
        killed = threading.Event()
        acknowledged = []
        writes_before_kill = []

        # The worst moment: the tracker takes a comment, and the server does not live to hear of it.
        def kill_while_posting(method, _path):
            if method == "POST" and not killed.is_set() and len(acknowledged) >= 500 and self.github.last_comment >= 20:
                writes_before_kill.append(len(self.github.writes()))
                first.kill()
                killed.set()

        self.github.on_request = kill_while_posting

        def deliver(server, event):
            if len(acknowledged) >= 700:
                self.assertTrue(killed.wait(600))
            try:
                status = server.deliver(event)
            except (OSError, http.client.HTTPException):
                return False
            self.assertEqual(status, 202)
            acknowledged.append(event)
            return True

        with ThreadPoolExecutor(16) as pool:
            taken = list(pool.map(lambda event: deliver(first, event), events))
            wait_for(lambda: len(self.github.writes()) > writes_before_kill[0], "the last comment of the dead server")
            self.assertTrue(500 <= sum(taken) < 1000, sum(taken))
            print(f"killed with {sum(taken)} deliveries acknowledged and {self.github.last_comment} comments posted")
            # Only what was not acknowledged is sent again, so the rest must come from the disk.
            second = Server(self, *self.flags)
            rest = [event for event, done in zip(events, taken) if not done]
            self.assertTrue(all(pool.map(lambda event: deliver(second, event), rest)))
        second.drain()

        self.assertEqual(len(acknowledged), 1000)
        self.assertEqual([number for number in self.github.issues if len(self.github.said(number)) != 1], [])
        self.assertEqual(self.github.last_comment, ISSUES, "a second comment was posted, if only for a moment")
        self.assertEqual(list((self.folder / "state/deliveries").iterdir()), [])


if __name__ == "__main__":
    unittest.main()
