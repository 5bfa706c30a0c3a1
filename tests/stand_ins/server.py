"""A service on loopback: a private git repository over HTTP, and an API that can be made to fail."""

import base64
import itertools
import json
import os
import re
import subprocess
import threading
import traceback
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

PROJECT = "team/shop"


@dataclass
class Request:
    method: str
    path: str
    query: dict
    body: object
    token: str | None


@dataclass
class Reply:
    status: int = 200
    content: object = None
    headers: dict = field(default_factory=dict)


HANG, HANG_UP = Reply(-1), Reply(-2)


class Service:
    """`repo` is the repository that it hosts. Subclasses give `git_tokens`, `api_root` and `answer`."""

    def __init__(self, repo):
        self.repo = repo
        repo.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.requests = []
        self.faults = {}  # a pattern for "METHOD path?query", and the reply that it gets instead
        self.complaints = []  # where the traffic broke the API's description
        self._ids = itertools.count(1000)
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.service = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01]).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()
        assert not self.complaints, "\n".join(self.complaints)

    def next_id(self):
        return next(self._ids)

    def now(self):
        """A later second each time."""
        return (datetime(2027, 1, 1, tzinfo=UTC) + timedelta(seconds=self.next_id())).strftime("%Y-%m-%dT%H:%M:%SZ")

    def page(self, request, items):
        """The items on the page that was asked for, and the headers that lead to the next."""
        size, number = min(int(request.query.get("per_page", 20)), 100), int(request.query.get("page", 1))
        following = f"{self.url}{self.api_root}{request.path}?{urlencode(request.query | {'page': number + 1})}"
        headers = {"Link": f'<{following}>; rel="next"'} if number * size < len(items) else {}
        return items[(number - 1) * size : number * size], headers

    def serve(self, method, target, headers, body):
        address = urlsplit(target)
        if address.path.startswith((f"/{PROJECT}/", f"/{PROJECT}.git/")):
            return self._serve_git(method, address, headers, body)
        token = headers.get("Authorization", "").removeprefix("Bearer ") or None
        path = address.path.removeprefix(self.api_root)
        request = Request(method, path, dict(parse_qsl(address.query)), json.loads(body) if body else None, token)
        self.requests.append(request)
        for pattern, reply in self.faults.items():
            if re.search(pattern, f"{method} {path}?{address.query}"):
                if reply is HANG:
                    self._closing.wait()
                return reply
        try:
            return self.answer(request)
        except Exception:
            self.complaints.append(f"{method} {target}\n{traceback.format_exc()}")
            return Reply(400)

    def _serve_git(self, method, address, headers, body):
        credentials = [base64.b64decode(each.split()[-1]).decode() for each in headers.get_all("Authorization", [])]
        if len(credentials) != 1 or credentials[0].partition(":")[2] not in self.git_tokens:
            return Reply(401, headers={"WWW-Authenticate": 'Basic realm="git"'})
        variables = {
            "GIT_PROJECT_ROOT": str(self.repo.path),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": re.sub(rf"^/{PROJECT}(\.git)?", "/.git", address.path),
            "QUERY_STRING": address.query,
            "REQUEST_METHOD": method,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        return Reply(200, content, dict(line.split(": ", 1) for line in head.decode().splitlines()))


def match_path(template, path):
    """The values of the `{names}` in `template`, or None if `path` does not fit it."""
    found = re.fullmatch(re.sub(r"\{(\w+)}", r"(?P<\1>[^/]+)", template), path)
    if found is None:
        return None
    return {
        name: int(text) if re.fullmatch(r"\d{1,9}", text) else unquote(text) for name, text in found.groupdict().items()
    }


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.service.serve(self.command, self.path, self.headers, body)
        if reply in (HANG, HANG_UP):
            return
        content = reply.content if isinstance(reply.content, bytes) else json.dumps(reply.content).encode()
        self.send_response(reply.status)
        for name, value in (reply.headers | {"Content-Length": len(content)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

    def log_message(self, *_):
        pass
