"""Drives headless Chromium through the DevTools protocol, over a pair of pipes."""

import base64
import json
import os
import select
import subprocess
from pathlib import Path

PATIENCE = 300


class Chromium:
    """One tab. `events` holds what the page did, such as its requests and errors."""

    def __init__(self, program, profile):
        their_input, self.commands = os.pipe()
        self.answers, their_output = os.pipe()
        flags = [
            "--headless",
            "--remote-debugging-pipe",
            f"--user-data-dir={profile}",
            "--no-sandbox",  # It refuses to start as root otherwise.
            "--disable-gpu",
            "--disable-dev-shm-usage",
            "--disable-background-networking",
            "--disable-component-update",
            "--no-proxy-server",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        # It takes commands on descriptor 3, and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "-", program, *flags]
        self.process = subprocess.Popen(command, stdin=their_input, stdout=their_output)
        os.close(their_input)
        os.close(their_output)
        self.unread, self.events, self.last_id, self.session = b"", [], 0, None
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self.session = self.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
        for domain in ("Page", "Network", "Runtime", "Log"):
            self.call(f"{domain}.enable")

    def close(self):
        os.close(self.commands)  # It ends when its commands do.
        try:
            self.process.wait(30)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        os.close(self.answers)

    def receive(self):
        while b"\0" not in self.unread:
            chunk = select.select([self.answers], [], [], PATIENCE)[0] and os.read(self.answers, 1 << 20)
            if not chunk:
                raise RuntimeError("Chromium ended, or does not answer")
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **parameters):
        self.last_id += 1
        command = {"id": self.last_id, "method": method, "params": parameters}
        os.write(self.commands, json.dumps(command | ({"sessionId": self.session} if self.session else {})).encode())
        os.write(self.commands, b"\0")
        while (message := self.receive()).get("id") != self.last_id:
            pass
        if "error" in message:
            raise RuntimeError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, method):
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, path, fragment="", width=1280, height=900, scheme="light"):
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.call("Page.setLifecycleEventsEnabled", enabled=True)
        for url in ("about:blank", Path(path).resolve().as_uri() + fragment):
            self.events.clear()
            loader = self.call("Page.navigate", url=url)["loaderId"]
            while not any(e["name"] == "load" and e["loaderId"] == loader for e in self.seen("Page.lifecycleEvent")):
                self.receive()

    def run(self, script):
        answer = self.call("Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True)
        if "exceptionDetails" in answer:
            raise RuntimeError(f"{script}: {answer['exceptionDetails']}")
        return answer["result"].get("value")

    def settle(self):
        self.run("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def texts(self, selector):
        return self.run(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)")

    def click(self, selector):
        """With the mouse, so the element has to be there to be hit."""
        x, y = self.run(
            f"""{{ const e = document.querySelector({json.dumps(selector)});
            e.scrollIntoView({{block: "center"}});
            const box = e.getBoundingClientRect();
            [box.x + box.width / 2, box.y + box.height / 2] }}"""
        )
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)
        self.settle()

    def type(self, selector, text):
        self.run(f"{{ const e = document.querySelector({json.dumps(selector)}); e.focus(); e.select() }}")
        self.call("Input.insertText", text=text)
        self.settle()

    def screenshot(self, path):
        Path(path).write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
