// The page's words, which come from the library's catalogues.

import { findAll } from "./dom.js";
import { setup } from "./setup.js";

export function word(key, fields = {}) {
  const template = setup.words[document.documentElement.lang][key];
  return template?.replace(/\{(\w+)\}/g, (_, name) => fields[name]);
}

export function browserLanguage() {
  return navigator.languages.map((tag) => tag.slice(0, 2)).find((lang) => lang in setup.words) ?? "en";
}

export function speak(lang) {
  document.documentElement.lang = lang;
  for (const node of findAll("[data-word]")) node.textContent = word(node.dataset.word);
  for (const node of findAll("[data-label]")) node.ariaLabel = word(node.dataset.label);
  for (const node of findAll("[data-hint]")) node.placeholder = word(node.dataset.hint);
}
