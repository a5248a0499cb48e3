"""What every request passes first: the token, and the check that it comes from our own page."""

import hmac
import re
from typing import Any
from urllib.parse import urlencode

from pydantic import ValidationError
from tornado.web import Finish, HTTPError, RequestHandler

from autograder.course.marks import Conflict
from autograder.nbgrader.marks import GradebookBusy
from autograder.pages.templating import templates
from autograder.webapp.desk import Desk, NotFound
from scenelab.errors import ScenelabError

_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:\d+)?")  # at any port, for a tunnel
_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; img-src data:; "
    "style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_STATUSES = {NotFound: 404, Conflict: 409, GradebookBusy: 503}


class Guarded(RequestHandler):
    def initialize(self, desk: Desk, token: str, cookie: str) -> None:
        self.desk, self._token, self._cookie = desk, token, cookie

    def set_default_headers(self) -> None:
        self.set_header("Content-Security-Policy", _POLICY)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        if not self._is_from_own_page():
            raise HTTPError(403, "This request comes from another site.")
        in_link = self.get_query_argument("token", "")
        shown = in_link or self.get_cookie(self._cookie) or ""
        if not hmac.compare_digest(shown.encode(), self._token.encode()):
            raise HTTPError(403, "Open the link that `scenelab course mark` printed.")
        if in_link and self._is_navigation():  # so that the token does not stay in the address
            self.set_cookie(self._cookie, self._token, httponly=True, samesite="Lax")
            rest = {n: self.get_argument(n) for n in self.request.query_arguments if n != "token"}
            self.redirect(f"{self.request.path}?{urlencode(rest)}".removesuffix("?"))
            raise Finish

    def _is_navigation(self) -> bool:
        headers = self.request.headers
        return self.request.method == "GET" and headers.get("Sec-Fetch-Dest") == "document"

    def _is_from_own_page(self) -> bool:
        """Another page, such as the class report, may link here, and can do nothing else."""
        headers, host = self.request.headers, self.request.host
        is_own_origin = headers.get("Origin", own := f"http://{host}") == own
        is_own_site = headers.get("Sec-Fetch-Site", "none") in ("none", "same-origin")
        return (
            bool(_LOOPBACK.fullmatch(host))
            and is_own_origin
            and (is_own_site or self._is_navigation())
        )

    def on_finish(self) -> None:
        self.desk.gradebook.db.rollback()

    @property
    def hides_names(self) -> bool:
        return self.get_cookie("scenelab-names") == "hidden"

    def name_of(self, student: str) -> str:
        work = self.desk.index.works[student]
        return f"Student {work.key[:6]}" if self.hides_names else work.name

    def html(self, template: str, **values: Any) -> str:
        page = templates("autograder.webapp").get_template(template)
        return page.render(handler=self, assignment=self.desk.course.name, **values)

    def log_exception(self, kind: Any, error: Any, traceback: Any) -> None:
        if not isinstance(error, ScenelabError | ValidationError | HTTPError):
            super().log_exception(kind, error, traceback)

    def write_error(self, status_code: int, **details: Any) -> None:
        """As plain text, which the pages show as it is."""
        match error := details.get("exc_info", (None, None))[1]:
            case ScenelabError():
                status_code, message = _STATUSES.get(type(error), 400), str(error)
            case ValidationError():
                first = error.errors()[0]
                status_code, message = 400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
            case HTTPError():
                message = error.log_message or self._reason
            case _:
                message = "Something went wrong. The terminal that runs this says what."
        self.set_status(status_code)
        self.set_header("Content-Type", "text/plain; charset=UTF-8")
        self.finish(message)
