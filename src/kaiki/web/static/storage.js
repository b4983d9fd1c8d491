// Keeps the state in this browser, for a reload. The data's bytes are too many for localStorage.

const KEY = "kaiki-1";
let storedId = null;

function settled(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

async function store(mode) {
  const opening = indexedDB.open(KEY);
  opening.onupgradeneeded = () => opening.result.createObjectStore("sources");
  const database = await settled(opening);
  const sources = database.transaction("sources", mode).objectStore("sources");
  database.close(); // once the transaction is over
  return sources;
}

/** A browser that refuses to store leaves the page working, with nothing to reload. */
export async function save({ source, ...settings }) {
  try {
    localStorage.setItem(KEY, JSON.stringify({ id: source.id, settings }));
    if (storedId === source.id) return;
    storedId = source.id;
    (await store("readwrite")).put(source, "source");
  } catch (error) {
    console.warn(error);
  }
}

export async function load() {
  try {
    const { id, settings } = JSON.parse(localStorage.getItem(KEY));
    const source = await settled((await store("readonly")).get("source"));
    storedId = source.id;
    return source.id === id ? { ...settings, source } : null; // edits belong to their own data alone
  } catch {
    return null;
  }
}

addEventListener("storage", () => (storedId = null)); // another tab has saved its own data
