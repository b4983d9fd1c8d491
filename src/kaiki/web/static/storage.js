// Keeps the state in this browser, for a reload. The data's bytes are too many for localStorage.

const KEY = "kaiki-1";
let stored = {}; // the id of the source in the database, and the promise of its being there

function settled(request, success = "success") {
  return new Promise((resolve, reject) => {
    request.addEventListener(success, () => resolve(request.result));
    request.onerror = request.onabort = () => reject(request.error);
  });
}

async function sources(mode) {
  const opening = indexedDB.open(KEY);
  opening.onupgradeneeded = () => opening.result.createObjectStore("sources");
  const database = await settled(opening);
  const store = database.transaction("sources", mode).objectStore("sources");
  database.close(); // once the transaction is over
  return store;
}

/** Large data goes as a Blob, since a plain value has a limit. Private windows may take no Blob. */
async function put(source) {
  const store = await sources("readwrite");
  store.put({ ...source, bytes: source.bytes.length < 1e7 ? source.bytes : new Blob([source.bytes]) }, "source");
  await settled(store.transaction, "complete");
}

/** Says whether the browser took it. */
export async function save({ source, ...settings }) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ id: source.id, settings }));
    if (stored.id !== source.id) stored = { id: source.id, done: put(source) };
    await stored.done;
    return true;
  } catch {
    return false;
  }
}

export async function load() {
  try {
    const { id, settings } = JSON.parse(localStorage.getItem(KEY));
    const source = await settled((await sources("readonly")).get("source"));
    if (source.id !== id) return null; // edits belong to their own data alone
    const bytes = new Uint8Array(await new Blob([source.bytes]).arrayBuffer());
    stored = { id };
    return { ...settings, source: { ...source, bytes } };
  } catch {
    return null;
  }
}

addEventListener("storage", () => (stored = {})); // another tab has saved its own data
