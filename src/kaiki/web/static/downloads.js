// Saves the files that the server makes.

import { element, find, findAll, showMessage } from "./dom.js";
import { fetchFile } from "./server.js";

async function download(kind) {
  find("#downloads").hidePopover();
  find("#download").ariaBusy = "true";
  const { name, blob, error } = await fetchFile(kind);
  find("#download").ariaBusy = "false";
  if (error) return showMessage(find("#error"), error);
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

for (const button of findAll("[data-download]")) button.addEventListener("click", () => download(button.dataset.download));
