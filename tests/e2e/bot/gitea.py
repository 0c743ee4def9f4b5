"""A real Gitea on the loopback interface."""

import json
import os
import pwd
import shutil
import socket
import subprocess
import urllib.request

from harness import wait_for

SETTINGS = """WORK_PATH = {home}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = {home}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 30000
[security]
INSTALL_LOCK = true
[webhook]
ALLOWED_HOST_LIST = loopback
DELIVER_TIMEOUT = 60
[api]
MAX_RESPONSE_ITEMS = 4
[cron.update_checker]
ENABLED = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
"""


class Gitea:
    def __init__(self, case, program):
        self.home = case.folder / "gitea"
        self.home.mkdir()
        shutil.copy(program, self.home / "gitea")
        with socket.socket() as free:
            free.bind(("127.0.0.1", 0))
            port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{port}"
        (self.home / "app.ini").write_text(SETTINGS.format(home=self.home, port=port))

        # Gitea does not run as root.
        account = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
        self.how = {"cwd": self.home, "env": {"PATH": os.defpath, "HOME": str(self.home), "USER": account.pw_name}}
        if os.geteuid() == 0:
            self.how.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[])
            case.folder.chmod(0o711)
            for path in (self.home, self.home / "app.ini"):
                os.chown(path, account.pw_uid, account.pw_gid)
        self.program = [self.home / "gitea", "--config", self.home / "app.ini"]
        self.command("migrate")
        self.opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        self.tokens = {}

    def command(self, words):
        ran = subprocess.run([*self.program, *words.split()], capture_output=True, text=True, check=False, **self.how)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def add_user(self, name, scopes):
        account = f"--username {name} --random-password --email {name}@example.invalid --must-change-password=false"
        self.tokens[name] = self.command(
            f"admin user create {account} --access-token --access-token-scopes {scopes}"
        ).split()[-1]

    def start(self, case):
        with (self.home / "log.txt").open("w") as log:
            process = subprocess.Popen([*self.program, "web"], stdout=log, stderr=log, **self.how)
        case.addCleanup(process.wait)
        case.addCleanup(process.kill)

        def answers():
            assert process.poll() is None, (self.home / "log.txt").read_text()
            try:
                return self.opener.open(self.url + "/api/healthz").read()
            except OSError:
                return False

        wait_for(answers, "Gitea to start")

    def call(self, user, method, path, body=None, content_type="application/json"):
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"token {self.tokens[user]}", "Content-Type": content_type}
        request = urllib.request.Request(f"{self.url}/api/v1{path}", data, headers, method=method)
        with self.opener.open(request) as reply:
            text = reply.read().decode()
            return json.loads(text) if "json" in reply.headers.get("Content-Type", "") and text else text

    def attach(self, user, path, name, content):
        head = f'--cut\r\nContent-Disposition: form-data; name="attachment"; filename="{name}"\r\n\r\n'.encode()
        self.call(
            user, "POST", path + "/assets", head + content + b"\r\n--cut--\r\n", "multipart/form-data; boundary=cut"
        )
