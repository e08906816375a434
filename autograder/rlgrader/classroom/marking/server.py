"""The marking page's server. It listens on loopback only, and every address begins with a secret."""

import asyncio
import mimetypes
import secrets
import threading
import webbrowser
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from tornado.httpserver import HTTPServer
from tornado.netutil import bind_sockets
from tornado.web import Application, HTTPError, RequestHandler

from rlcourse.errors import CourseError
from rlgrader.classroom.marking.marker import Marker
from rlgrader.classroom.pages.rendering import render

LOOPBACK = "127.0.0.1"
MAX_REQUEST_BYTES = 100_000
NO_SCRIPTS = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"


@dataclass(frozen=True)
class MarkRequest:
    id: str
    question: str
    answer: str
    points: str
    comment: str


class Handler(RequestHandler):
    def initialize(self, marker: Marker, token: str) -> None:
        self.marker, self.token = marker, token

    def set_default_headers(self) -> None:
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")
        self.set_header("Referrer-Policy", "no-referrer")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        if not secrets.compare_digest(self.path_args[0].encode(), self.token.encode()):
            raise HTTPError(403)

    def reply(self, work: Callable[[], Any]) -> None:
        try:
            content = work()
        except (CourseError, OSError, msgspec.DecodeError) as problem:
            self.set_status(400)
            content = {"error": str(problem)}
        self.set_header("Content-Type", "application/json")
        self.write(msgspec.json.encode(content))


class Page(Handler):
    def get(self, _: str) -> None:
        assignment = self.marker.submissions.graded.assignment
        self.write(render("marking.html", assignment=assignment, file=self.marker.path.name))


class Overview(Handler):
    def get(self, _: str) -> None:
        self.reply(self.marker.overview)


class Answers(Handler):
    def get(self, _: str) -> None:
        id, question = self.get_argument("id"), self.get_argument("question")
        self.reply(lambda: self.marker.answer(id, question, self.get_argument("name", "") == "true"))

    def post(self, _: str) -> None:
        self.reply(lambda: self.marker.mark(**vars(msgspec.json.decode(self.request.body, type=MarkRequest))))


class Plots(Handler):
    def get(self, _: str, name: str) -> None:
        if not (path := self.marker.store.path_of(name)).is_file():
            raise HTTPError(404)
        self.set_header("Content-Type", mimetypes.guess_type(name)[0] or "")
        # An SVG can hold a script, which would run if it were opened in a tab of its own.
        self.set_header("Content-Security-Policy", NO_SCRIPTS)
        self.write(path.read_bytes())


def serve(marker: Marker, port: int, open_browser: bool, say: Callable[[str], None]) -> None:
    token = secrets.token_urlsafe(24)
    routes = {"": Page, "overview": Overview, "answer": Answers, r"plots/([0-9a-f]+\.(?:png|jpg|svg))": Plots}
    shared = {"marker": marker, "token": token}
    handlers: list[Any] = [(f"/([^/]*)/{path}", handler, shared) for path, handler in routes.items()]
    application = Application(handlers, log_function=lambda _: None)
    try:
        sockets = bind_sockets(port, LOOPBACK)
    except OSError as problem:
        raise CourseError(f"Port {port} cannot be used ({problem.strerror}): leave out --port.") from None
    address = f"http://{LOOPBACK}:{sockets[0].getsockname()[1]}/{token}/"

    async def run() -> None:
        HTTPServer(application, max_body_size=MAX_REQUEST_BYTES).add_sockets(sockets)
        say(f"Mark at {address}")
        say(f"Each mark is saved at once in {marker.path}. Press Ctrl-C when you are done.")
        if open_browser:  # Some browsers do not return until they are closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        await asyncio.Event().wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())
    say(f"\nSend {marker.path} to the instructor, or run `rlgrader finalise {marker.store.folder}`.")
