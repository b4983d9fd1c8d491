// A Figure: its panels and its caption.

import { element, resize, setRendered } from "./dom.js";
import { Plot } from "./plot.js";
import { state } from "./state.js";

const plots = new WeakMap();

function newPanel() {
  const plot = new Plot();
  plots.set(plot.root, plot);
  return plot.root;
}

/** Draws into `host`, reusing what is there. With no chart, it empties it. */
export function showChart(host, chart) {
  if (!host.firstElementChild) host.append(element("figure", {}, element("div", { className: "panels" }), element("figcaption")));
  const [panels, caption] = host.firstElementChild.children;
  host.firstElementChild.hidden = !chart;
  setRendered(caption, chart?.caption ?? "");
  const roots = resize(panels, chart?.panels.length ?? 0, newPanel, (root) => plots.get(root).remove());
  const subject = [state.source.id, state.model, state.view, state.switches];
  return Promise.all(roots.map((root, i) => plots.get(root).show(chart.panels[i], subject, chart.description)));
}
