// Talks to the server: one request at a time, always for the newest state.

import { state } from "./state.js";
import { word } from "./words.js";

const PATIENCE = 300; // ms for which an outdated request may finish before it is given up

function post({ source, ...settings }, signal) {
  const line = new TextEncoder().encode(JSON.stringify({ ...settings, name: source.name, origin: source.origin }) + "\n");
  const body = new Uint8Array(line.length + source.bytes.length);
  body.set(line);
  body.set(source.bytes, line.length);
  // A small body is sent sooner as it is, and a large one as a Blob.
  return fetch("/reply", { method: "POST", body: body.length < 1e6 ? body : new Blob([body]), signal });
}

let running = null;

/** Calls `show` with the answer for the present state. An outdated one is shown only during a drag. */
export async function refresh(show, dragging) {
  if (running) {
    const { controller, start } = Object.assign(running, { outdated: true, dragging });
    if (!dragging) setTimeout(() => controller.abort(), start + PATIENCE - performance.now());
    return;
  }
  const request = (running = { controller: new AbortController(), start: performance.now() });
  document.body.ariaBusy = "true";
  const answer = await post(state, request.controller.signal)
    .then((response) => response.json())
    .catch(() => ({ error: word("no_server") }));
  running = null;
  if (request.outdated) refresh(show, request.dragging);
  if (!request.outdated || (request.dragging && !request.controller.signal.aborted)) await show(answer);
  if (!running) document.body.ariaBusy = "false";
}

/** Gives {name, blob} or {error}. */
export async function fetchFile(kind) {
  try {
    const response = await post({ ...state, download: kind });
    const name = response.headers.get("Content-Disposition")?.split("UTF-8''")[1];
    return name ? { name: decodeURIComponent(name), blob: await response.blob() } : await response.json();
  } catch {
    return { error: word("no_server") };
  }
}
