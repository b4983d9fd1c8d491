"""The page of `kaiki serve`, from an edit to the redrawn fit, in the chromium on PATH.

Each figure includes a call from Python into the browser, which the floor shows alone.
"""

import json
import re
import shutil
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from itertools import count

import numpy as np
from harness import Case
from playwright.sync_api import sync_playwright

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
# Each action resolves once its answer is drawn and the browser has painted it.
ACTIONS = """() => {
  const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  const redrawn = () => new Promise((done) => new MutationObserver((_, observer) => {
    if (document.body.ariaBusy === "true") return;
    observer.disconnect();
    done(document.querySelector("#error").hidden ? painted() : Promise.reject(new Error("no fit")));
  }).observe(document.body, { attributeFilter: ["aria-busy"] }));
  window.paste = () => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", window.cells);
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    return redrawn();
  };
  window.type = (value) => {
    const input = document.querySelector("#sheet tr:nth-child(3) td:last-child input");
    input.value = value;
    input.dispatchEvent(new Event("input", { bubbles: true }));
    return redrawn();
  };
}"""


@contextmanager
def warm_server():
    command = [sys.executable, "-m", "kaiki", "serve", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.search(r"http://\S+", server.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            while not json.load(direct.open(address + "setup"))["warm"]:
                time.sleep(0.5)
            yield address
        finally:
            server.terminate()


def cells(rows):
    generator = np.random.default_rng(0)
    x = generator.uniform(0, 100, rows)
    return "x\ty\n" + "".join(f"{a:.3f}\t{b:.3f}\n" for a, b in zip(x, 2 * x + generator.normal(0, 20, rows)))


def cases():
    with warm_server() as address, sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS).new_page()
        page.goto(address)
        page.locator("body[aria-busy=false]").wait_for()
        page.evaluate(ACTIONS)
        values, floor = count(), {"a call into the browser": lambda: page.evaluate("0")}
        for rows in (100, 100_000):
            page.evaluate("(cells) => { window.cells = cells; }", cells(rows))
            yield Case(f"page: paste {rows:,} rows", lambda: page.evaluate("paste()"), {}, floor)
            page.evaluate("paste()")
            yield Case(
                f"page: edit a cell of {rows:,} rows",
                lambda: page.evaluate(f"type({next(values) % 99})"),
                {},
                floor,
            )
