"""Listens on loopback, and serves the page until it is stopped."""

import mimetypes
import os
import socket

import uvicorn

from kaiki.errors import DataError
from kaiki.web.app import create_app
from kaiki.web.warm_up import warm_up
from kaiki.web.workers import Workers

USUAL_PORT = 8765  # a browser keeps the page's data by port
LONGEST_SECONDS = 30
_LOOPBACK = "127.0.0.1"


def listen(port: int | None) -> socket.socket:
    """On the port that was asked for, or else on the usual one or any that is free."""
    try:
        return socket.create_server((_LOOPBACK, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return listen(0)
        raise DataError("web.busy_port", port=str(port), reason=os.strerror(error.errno or 0)) from None


def address(listener: socket.socket) -> str:
    return "http://{}:{}/".format(*listener.getsockname())


def serve(listener: socket.socket) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    # asyncio sets this only on sockets that it made. Without it, each reply is held back for 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    app = create_app(workers := Workers(LONGEST_SECONDS, warm_up))
    config = uvicorn.Config(app, log_level="error", ws="none", proxy_headers=False, server_header=False)

    _Server(config, workers).run([listener])


class _Server(uvicorn.Server):
    """On Ctrl+C it stops the fits first, so that it need not wait for them."""

    def __init__(self, config: uvicorn.Config, workers: Workers) -> None:
        super().__init__(config)
        self.workers = workers

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self.workers.close()
        await super().shutdown(sockets)
