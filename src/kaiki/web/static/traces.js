// Each kind of layer in report/figure.py as a Plotly trace.

import { colour, faded, literal } from "./theme.js";
import { word } from "./words.js";

const SYMBOLS = ["circle", "square", "diamond", "cross"];
const BACK_TO_FRONT = ["Density", "Band", "Rectangles", "Segments", "Line", "Text", "Points"];
const CROWD = 200; // more points than this go behind the fit
const GAP = [null, null, null];

const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

function scatter(points, spatial, mode) {
  const along = (k) => points.map((point) => point[k]);
  return { type: spatial ? "scatter3d" : "scatter", mode, x: along(0), y: along(1), ...(spatial && { z: along(2) }) };
}

function hoverText(layer, axes, i) {
  const value = (k) => layer.dates[k]?.[i] ?? Number(layer.at[i][k]?.toPrecision(12));
  const lines = axes.flatMap((axis, k) => (axis.label ? [`${axis.label}: ${value(k)}`] : []));
  if (layer.rows) lines.unshift(word("row", { row: layer.rows[i] + 1 }));
  return lines.map((line) => literal(line)).join("<br>");
}

const DRAW = {
  Points(layer, { axes, spatial, dense }) {
    const { at, role } = layer;
    const size = dense ? 4 : clamp(70 / Math.sqrt(at.length + 1), 4, 13) * (spatial ? 0.33 : 1);
    const symbol = { guide: "circle-open", outlier: "x" }[role] ?? SYMBOLS[role % SYMBOLS.length] ?? "circle";
    const line = role === "guide" ? { width: 2 } : { width: size > 8 ? 1.5 : 0, color: colour("card") };
    return {
      ...scatter(at, spatial, "markers"),
      marker: { color: colour(role), size: role === "guide" ? Math.max(size - 2, 5) : size, symbol, line, opacity: at.length > CROWD ? 0.7 : 1 },
      hoverinfo: "text",
      hovertext: at.map((_, i) => hoverText(layer, axes, i)),
      customdata: layer.lines,
    };
  },

  Line({ through, role }, { spatial }) {
    const look = role === "guide" ? { width: 1.5, dash: "dash" } : { width: spatial ? 6 : 3 };
    return { ...scatter(through, spatial, "lines"), line: { color: colour(role), ...look } };
  },

  Band({ x, low, high, role }) {
    const known = [...x.keys()].filter((i) => low[i] !== null && high[i] !== null);
    const outline = [...known.map((i) => [x[i], low[i]]), ...known.reverse().map((i) => [x[i], high[i]])];
    return { ...scatter(outline, false, "none"), fill: "toself", fillcolor: faded(role, role === "prediction" ? 0.08 : 0.17) };
  },

  Segments({ starts, ends, role }, { spatial }) {
    const points = starts.flatMap((start, i) => [start, ends[i], GAP]);
    return { ...scatter(points, spatial, "lines"), line: { color: colour(role), width: spatial ? 4 : 2 } };
  },

  /** Squares on residuals are made for a panel of another shape, so their widths are set for this one. */
  Rectangles({ starts, ends, role }, { widening }) {
    const points = starts.flatMap(([x, y], i) => {
      const [far, top] = [x + (ends[i][0] - x) * (role === "residual" ? widening : 1), ends[i][1]];
      return [[x, y], [far, y], [far, top], [x, top], [x, y], GAP];
    });
    const opacity = role === "data" ? 0.45 : clamp(2 / (starts.length + 1), 0.03, 0.2);
    const line = { color: faded(role, role === "data" ? 1 : 4 * opacity), width: 1.2 };
    return { ...scatter(points, false, "lines"), fill: "toself", fillcolor: faded(role, opacity), line };
  },

  Surface({ mesh, role }) {
    const [x, y, z] = [0, 1, 2].map((k) => mesh.map((row) => row.map((point) => point[k])));
    const still = { highlight: false };
    const colorscale = [[0, colour(role)], [1, colour(role)]];
    return { type: "surface", x, y, z, colorscale, showscale: false, opacity: 0.35, lighting: { ambient: 1, diffuse: 0 }, contours: { x: still, y: still, z: still } };
  },

  Density({ counts, start, end, role }) {
    const [dx, dy] = [(end[0] - start[0]) / counts[0].length, (end[1] - start[1]) / counts.length];
    const z = counts.map((row) => row.map((count) => (count ? Math.log(count) : null)));
    const colorscale = [[0, faded(role, 0.25)], [1, colour(role)]];
    return { type: "heatmap", z, dx, dy, x0: start[0] + dx / 2, y0: start[1] + dy / 2, zmin: 0, colorscale, showscale: false, zsmooth: "fast" };
  },

  Text({ at, text, role }, { spatial }) {
    return { ...scatter([at], spatial, "text"), text: [literal(text, spatial)], textfont: { color: colour(role), size: ["positive", "negative"].includes(role) ? 26 : 13 } };
  },

  Matrix({ values }) {
    const colorscale = [[0, colour("negative")], [0.5, colour("card")], [1, colour("positive")]];
    const labels = values.length <= 12 && { texttemplate: "%{z:.2f}" };
    return { type: "heatmap", z: values, zmin: -1, zmax: 1, colorscale, xgap: 2, ygap: 2, hoverinfo: "x+y+z", ...labels };
  },
};

export function traces({ layers, axes }, widening) {
  const setting = { axes, widening, spatial: axes.length === 3, dense: layers.some(({ type }) => type === "Density") };
  const depth = ({ type, at }) => BACK_TO_FRONT.indexOf(at?.length > CROWD ? "Band" : type);
  return [...layers]
    .sort((a, b) => depth(a) - depth(b))
    .map((layer) => ({ hoverinfo: "skip", ...DRAW[layer.type](layer, setting) }));
}
