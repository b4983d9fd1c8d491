"""kaiki serve."""

import threading
import webbrowser
from contextlib import suppress

import click

from kaiki.cli.options import kaiki_command
from kaiki.cli.output import show
from kaiki.messages import Message


@kaiki_command("serve")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="[default: 8765, or any that is free]")
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
def command(port: int | None, no_browser: bool) -> None:
    """Open a page for pasting data and seeing its fit.

    It is served to this computer alone, and works offline.
    """
    from kaiki.web.server import address, listen, serve

    lang = click.get_current_context().params["lang"]
    with listen(port) as listener, suppress(KeyboardInterrupt):
        url = address(listener) + (f"?lang={lang}" if lang else "")
        show(Message("web.serving", url=url).text())
        if not no_browser:  # a browser in the terminal would not return
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        serve(listener)
