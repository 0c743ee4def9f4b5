"""A mock for GitHub Enterprise Server, written from the REST API's documentation. It proves nothing about GitHub."""

import json
import re
import socket
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlencode, urlsplit

TOKEN = "mock-token-0123456789"
REPOSITORY = "acme/nets"
BOT = "github-actions[bot]"


@dataclass
class Fault:
    """What happens to the next requests that match "METHOD path". A status of 0 drops the connection."""

    pattern: str
    status: int
    headers: dict = field(default_factory=dict)
    message: str = "Server Error"
    times: int = 1
    takes_effect: bool = False


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.on_request(self.command, self.path)
        with self.server.lock:
            status, content, headers = self.server.answer(self.command, self.path, self.headers, body)
            if not isinstance(content, bytes):
                content = json.dumps(content).encode()
        if status == 0:
            self.close_connection = True
            self.connection.shutdown(socket.SHUT_RDWR)
            return
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = respond


class GitHub(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.lock = threading.RLock()
        self.issues, self.comments, self.label_events = {}, {}, {}
        self.files = {}  # The default branch.
        self.downloads = {}  # Bytes, or the address to redirect to.
        self.writers = set()
        self.timelines = {}
        self.login = BOT
        self.faults, self.requests = [], []
        self.on_request = lambda method, path: None
        self.last_comment = 0
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        pass  # Clients are killed on purpose.

    def close(self):
        self.shutdown()
        self.server_close()

    # What people do. Each gives the event that GitHub would deliver.

    def open_issue(self, body, author="reporter", title="It crashes", days_ago=0, **more):
        with self.lock:
            number = len(self.issues) + 1
            self.issues[number] = {
                **self.post(number, body, author, "NONE", days_ago),
                "number": number,
                "title": title,
                "state": "open",
                "locked": False,
                "labels": [],
                "comments": 0,
                "html_url": f"{self.url}/{REPOSITORY}/issues/{number}",
                **more,
            }
            self.comments[number], self.label_events[number] = [], []
            return self.event(number, "opened")

    def comment(self, number, body, author="reporter", association="NONE"):
        with self.lock:
            self.last_comment += 1
            comment = self.post(self.last_comment, body, author, association, 0)
            self.comments[number].append(comment)
            self.issues[number]["comments"] += 1
            return {**self.event(number, "created"), "comment": comment, "sender": comment["user"]}

    def label(self, number, name, actor, added=True):
        labels = [label for label in self.issues[number]["labels"] if label["name"] != name]
        self.issues[number]["labels"] = labels + [{"name": name}] * added
        event = {"event": "labeled" if added else "unlabeled", "label": {"name": name}, "actor": {"login": actor}}
        self.label_events[number].append(event)

    def close_issue(self, number, reason="completed", pull=None, merged_at="2025-03-01T12:00:00Z", commit=None):
        self.issues[number].update(state="closed", state_reason=reason, closed_at="2025-03-01T12:00:01Z")
        api = f"{self.url}/api/v3/repos/{REPOSITORY}"
        source = {"number": pull, "url": f"{api}/issues/{pull}", "pull_request": {"merged_at": merged_at}}
        mention = {"event": "cross-referenced", "source": {"type": "issue", "issue": source}}
        closed = {"event": "closed", "commit_id": commit, "commit_url": commit and f"{api}/commits/{commit}"}
        self.timelines[number] = [mention, closed] if pull else [closed]

    def event(self, number, action="edited"):
        issue = self.issues[number]
        return {"action": action, "issue": issue, "repository": {"full_name": REPOSITORY}, "sender": issue["user"]}

    @staticmethod
    def post(key, body, author, association, days_ago):
        return {
            "id": key,
            "body": body,
            "user": {"login": author, "type": "Bot" if author.endswith("[bot]") else "User"},
            "author_association": association,
            "created_at": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() - days_ago * 86400)),
        }

    def said(self, number):
        with self.lock:
            return [comment["body"] for comment in self.comments[number] if comment["user"]["login"] == self.login]

    def writes(self):
        return [request for request in self.requests if request["method"] != "GET"]

    # The API.

    def answer(self, method, target, headers, body):
        self.requests.append({"method": method, "path": target, "headers": headers, "time": time.monotonic()})
        fault = next((f for f in self.faults if f.times > 0 and re.search(f.pattern, f"{method} {target}")), None)
        if fault is None or fault.takes_effect:
            status, content, *more = self.route(method, target, headers, json.loads(body or "{}"))
        if fault is None:
            return status, content, more[0] if more else {}
        fault.times -= 1
        return fault.status, content if fault.status == 200 else {"message": fault.message}, fault.headers

    def route(self, method, target, headers, body):
        parts = urlsplit(target)
        path, query = unquote(parts.path), {name: values[0] for name, values in parse_qs(parts.query).items()}
        if path in self.downloads:
            content = self.downloads[path]
            return (200, content) if isinstance(content, bytes) else (302, b"", {"Location": content})
        if not path.startswith("/api/v3/"):
            return 404, b"Not Found"
        if not headers.get("User-Agent"):
            return 403, {"message": "Request forbidden by administrative rules."}
        if headers.get("Authorization") != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}
        if path == "/api/v3/user":
            app = self.login.endswith("[bot]")
            return (403, {"message": "Resource not accessible by integration"}) if app else (200, {"login": self.login})
        if path == "/api/v3/search/issues":
            return self.search(query)
        rest = re.sub(f"^/api/v3/(?:repos/{REPOSITORY}|repositories/1)", "", path)
        if rest == "/issues":
            wanted = [i for i in reversed(self.issues.values()) if query.get("state", "open") in ("all", i["state"])]
            return self.page(wanted, rest, query)
        if rest == "/assignees":
            return self.page([{"login": name} for name in sorted(self.writers)], rest, query)
        if match := re.fullmatch(r"/collaborators/(.+)/permission", rest):
            return 200, {"permission": "write" if match[1] in self.writers else "read"}
        if match := re.fullmatch(r"/contents/(.+)", rest):
            return self.contents(match[1], headers)
        if match := re.fullmatch(r"/issues/comments/(\d+)", rest):
            return self.change_comment(method, int(match[1]), body)
        if (match := re.fullmatch(r"/issues/(\d+)(.*)", rest)) and int(match[1]) in self.issues:
            return self.on_issue(f"{method} {match[2]}", int(match[1]), rest, query, body)
        return 404, {"message": "Not Found"}

    def on_issue(self, call, number, rest, query, body):
        if call == "GET ":
            return 200, self.issues[number]
        if call in ("GET /comments", "GET /events"):
            return self.page((self.comments if call == "GET /comments" else self.label_events)[number], rest, query)
        if call == "GET /timeline":
            return self.page(self.timelines.get(number, []), rest, query)
        if call == "POST /comments":
            if len(body["body"]) > 65536:
                return 422, {"message": "Validation Failed"}
            return 201, self.comment(number, body["body"], self.login)["comment"]
        if call == "POST /labels":
            for name in body["labels"]:
                self.label(number, name, self.login)
        elif call.startswith("DELETE /labels/"):
            self.label(number, call.removeprefix("DELETE /labels/"), self.login, added=False)
        else:
            return 404, {"message": "Not Found"}
        return 200, self.issues[number]["labels"]

    def change_comment(self, method, key, body):
        for comments in self.comments.values():
            for comment in comments:
                if comment["id"] == key and method == "DELETE":
                    comments.remove(comment)
                    return 204, b""
                if comment["id"] == key:
                    comment.update(body)
                    return 200, comment
        return 404, {"message": "Not Found"}

    def page(self, items, rest, query):
        size, number = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        link = f'<{self.url}/api/v3/repositories/1{rest}?{urlencode({**query, "page": number + 1})}>; rel="next"'
        return 200, items[(number - 1) * size : number * size], {"Link": link} if number * size < len(items) else {}

    def search(self, query):
        if f"repo:{REPOSITORY} is:issue " not in query["q"]:
            return 422, {"message": "Validation Failed"}
        phrase = re.sub(r"\W+", " ", query["q"].split('"')[1])  # Punctuation is not indexed.

        def holds_it(issue):
            text = " ".join([issue["title"], *(p["body"] or "" for p in [issue, *self.comments[issue["number"]]])])
            return phrase in re.sub(r"\W+", " ", text)

        found = list(filter(holds_it, self.issues.values()))
        return 200, {"total_count": len(found), "items": found[: int(query["per_page"])]}

    def contents(self, path, headers):
        if path in self.files:
            return (200, self.files[path].encode()) if ".raw" in headers["Accept"] else (200, {"type": "file"})
        names = sorted({name[len(path) + 1 :].split("/")[0] for name in self.files if name.startswith(path + "/")})
        listing = [{"path": f"{path}/{n}", "type": "file" if f"{path}/{n}" in self.files else "dir"} for n in names]
        return (200, listing) if listing else (404, {"message": "Not Found"})
