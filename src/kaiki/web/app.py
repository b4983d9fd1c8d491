"""The routes: the page's own files, its words and examples, and one reply to each request."""

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote

import msgspec
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from kaiki.errors import KaikiError
from kaiki.messages import Message, default_language
from kaiki.render.html import stylesheet
from kaiki.web.guard import HOSTS, Guard
from kaiki.web.replies import Reply, reply
from kaiki.web.request import decode
from kaiki.web.setup import LARGEST_MB, setup
from kaiki.web.workers import Workers

_STATIC = Path(__file__).with_name("static")
_LARGEST_BODY = (LARGEST_MB + 16) << 20  # the rest is for the edits
_NOT_KEPT = {"Cache-Control": "no-store"}


def create_app(workers: Workers) -> Starlette:
    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        workers.start()
        yield
        workers.close()

    routes = [
        Route("/", _always(lambda: FileResponse(_STATIC / "index.html"))),
        Route("/plotly.js", _always(lambda: FileResponse(_plotly(), media_type="text/javascript"))),
        Route("/report.css", _always(lambda: Response(stylesheet(), media_type="text/css"))),
        Route("/setup", _always(lambda: JSONResponse(setup() | {"warm": workers.is_warm}))),
        Route("/reply", partial(_reply, workers), methods=["POST"]),
        Mount("/static", StaticFiles(directory=_STATIC)),
    ]
    middleware = [Middleware(Guard), Middleware(TrustedHostMiddleware, allowed_hosts=HOSTS)]
    return Starlette(routes=routes, middleware=middleware, lifespan=lifespan)


def _always(response: Callable[[], Response]) -> Callable[[HttpRequest], Awaitable[Response]]:
    async def endpoint(_: HttpRequest) -> Response:
        return response()

    return endpoint


def _plotly() -> Path:
    """The package is never imported: it is here for its JavaScript."""
    package = find_spec("plotly")
    assert package and package.origin
    return Path(package.origin).with_name("package_data") / "plotly.min.js"


async def _reply(workers: Workers, http: HttpRequest) -> Response:
    length = http.headers.get("content-length", "")
    if not length.isdecimal() or "transfer-encoding" in http.headers:
        return Response(status_code=411)
    if int(length) > _LARGEST_BODY:
        return _response(Reply.refusal(Message("web.too_large", megabytes=LARGEST_MB), default_language()), 413)
    try:
        request, content = decode(await http.body())
    except (msgspec.DecodeError, UnicodeError, ClientDisconnect) as error:
        return _response(Reply.refusal(Message("web.bad_request", reason=str(error)), default_language()), 400)
    abandoned = threading.Event()
    leaving = asyncio.ensure_future(http.receive())  # all that can still arrive is the end of the connection
    leaving.add_done_callback(lambda _: abandoned.set())
    try:
        return _response(await run_in_threadpool(workers.run, partial(reply, request, content), abandoned))
    except KaikiError as error:
        return _response(Reply.refusal(error.message, request.lang))
    finally:
        leaving.cancel()


def _response(made: Reply, status: int = 200) -> Response:
    if made.file_name is None:
        return Response(made.content, status, _NOT_KEPT, "application/json")
    disposition = {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(made.file_name, safe='')}"}
    return Response(made.content, status, _NOT_KEPT | disposition, "application/octet-stream")
