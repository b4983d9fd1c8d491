// One panel of a Figure: its title, its legend and its Plotly plot.

import { element, resize, setRendered } from "./dom.js";
import { handlePoints, handleRotation } from "./handling.js";
import { layout, paddedRange, pixelRatio } from "./layout.js";
import { state } from "./state.js";
import { colour } from "./theme.js";
import { traces } from "./traces.js";
import { word } from "./words.js";

const CONFIG = { displayModeBar: false, typesetMath: false, doubleClick: false, showTips: false, scrollZoom: false };

/** Whether a range can stay as it is: it holds the wanted one's data, and is not much wider. */
function serves([low, high], { extent: [least, most] }) {
  return low <= least && most <= high && most - least > 0.6 * (high - low);
}

export class Plot {
  camera = null; // until the view is turned
  isZoomed = false;
  dragged = null; // the edits as a drag here left them: until the next change, the axes stay still

  constructor() {
    this.title = element("div", { className: "title" });
    this.legend = element("div", { className: "legend" });
    this.area = element("div", { className: "area" });
    this.reset = element("button", { className: "reset", hidden: true, onclick: () => this.zoom(null) });
    this.frame = element("div", { className: "frame", role: "img" }, this.area);
    this.root = element("div", { className: "panel" }, this.title, this.frame, this.legend, this.reset);
    this.observer = new ResizeObserver(([{ contentRect: { width, height } }]) => {
      if (this.size && width && (width !== this.size.width || height !== this.size.height)) this.draw();
    });
    this.observer.observe(this.frame);
    handlePoints(this);
    handleRotation(this);
  }

  /** The axes stay where they are for as long as the `subject` is the same and they still serve. */
  show(panel, subject, description) {
    const key = JSON.stringify([subject, panel.axes.map(({ label }) => label)]);
    const isSame = key === this.key;
    if (!isSame) Object.assign(this, { key, isZoomed: false, camera: null });
    if (!this.isZoomed && !(isSame && this.dragged === state.edits)) {
      this.ranges = panel.axes.map((axis, k) => (isSame && serves(this.ranges[k], axis) ? this.ranges[k] : paddedRange(axis)));
    }
    this.panel = panel;
    this.frame.ariaLabel = description;
    this.frame.tabIndex = this.isSpatial ? 0 : -1;
    setRendered(this.title, panel.title);
    this.showLegend();
    return this.draw();
  }

  shownCamera() {
    return this.camera ?? this.area.layout.scene.camera;
  }

  get isSpatial() {
    return this.panel.axes.length === 3;
  }

  showLegend() {
    const entries = this.panel.layers.filter(({ label }) => label);
    const make = () => element("span", {}, element("i"), element("span"));
    resize(this.legend, entries.length, make).forEach(({ children: [swatch, text] }, i) => {
      swatch.className = `${entries[i].type} ${entries[i].role}`;
      swatch.style.color = colour(entries[i].role);
      setRendered(text, entries[i].label);
    });
  }

  async draw() {
    const { panel, ranges, camera } = this;
    const { width, height } = (this.size = this.frame.getBoundingClientRect());
    if (!width) return;
    // Squares over a fit are drawn to suit the axes. In any other equal panel, the axes give way.
    const hasSquares = panel.stretch !== 1;
    const widening = hasSquares ? pixelRatio(ranges, this.size) / panel.stretch : 1;
    const isFirst = !this.area.on;
    Object.assign(this.reset, { hidden: !this.isZoomed, textContent: word("reset_view") });
    const isEqual = panel.equal && !hasSquares;
    await Plotly.react(this.area, traces(panel, widening), layout(panel, { ranges, camera, isEqual, width, height }), CONFIG);
    if (isFirst) this.listen();
  }

  listen() {
    this.area.on("plotly_relayout", (change) => {
      if (change["scene.camera"]) this.camera = change["scene.camera"];
      else if (Object.keys(change).some((name) => name.includes("range"))) this.zoom(this.shownRanges());
    });
    this.area.on("plotly_hover", ({ points }) => (this.hovered = points[0].customdata));
    this.area.on("plotly_unhover", () => (this.hovered = undefined));
  }

  shownRanges() {
    return [this.area.layout.xaxis.range, this.area.layout.yaxis.range];
  }

  zoom(ranges) {
    Object.assign(this, { isZoomed: Boolean(ranges), ranges: ranges ?? this.panel.axes.map(paddedRange) });
    this.draw();
  }

  remove() {
    this.observer.disconnect();
    Plotly.purge(this.area);
    this.root.remove();
  }
}
