// The distribution of one metric's line scores, on the axis from axes.py.

import { element } from "./row.js";
import { goToLines } from "./table.js";
import { countOf } from "./words.js";

const [PLOT_WIDTH, PLOT_HEIGHT] = [300, 90];

function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat().filter(Boolean));
  return made;
}

// A focus for each bar: its label and its lines.
export function barsOf(metric, lines, figureOf) {
  const bars = metric.axis.labels.map((label) => ({ label: `${metric.label} ${label}`, lines: [] }));
  for (const line of lines) {
    const figure = figureOf(line);
    if (figure !== null) bars[metric.axis.lows.findLastIndex((low) => low <= figure)].lines.push(line);
  }
  return bars;
}

// The baseline's bars, if there are any, are drawn as an outline.
export function drawHistogram(metric, bars, baseline = []) {
  const width = PLOT_WIDTH / bars.length;
  const tallest = Math.max(...[...bars, ...baseline].map((bar) => bar.lines.length));
  const top = ({ lines }) =>
    PLOT_HEIGHT - (lines.length && Math.max(1, (PLOT_HEIGHT * lines.length) / tallest));
  const drawBar = (bar, place) => {
    const before = baseline[place] ? `, baseline ${baseline[place].lines.length}` : "";
    const drawn = shape(
      "g",
      { class: "bar", tabindex: 0, role: "button", "data-label": bar.label },
      shape("title", {}, `${bar.label}: ${countOf(bar.lines.length, "line")}${before}`),
      shape("rect", { class: "column", x: place * width, width, height: PLOT_HEIGHT }),
      shape("rect", {
        x: place * width + 0.5,
        y: top(bar),
        width: width - 1,
        height: PLOT_HEIGHT - top(bar),
      }),
    );
    drawn.onclick = () => goToLines({ focus: bar.label, show: "pair" });
    drawn.onkeyup = ({ key }) => key === "Enter" && drawn.onclick();
    return drawn;
  };
  const outline = baseline.map((bar) => `V${top(bar)}h${width}`).join("");
  const tick = ([at, text]) =>
    shape("text", { x: at * width, y: PLOT_HEIGHT + 14, "text-anchor": "middle" }, text);
  const viewBox = `-34 -6 ${PLOT_WIDTH + 48} ${PLOT_HEIGHT + 24}`;
  return element(
    "figure",
    {},
    element("figcaption", {}, element("b", {}, metric.label), ` ${metric.direction}`),
    shape(
      "svg",
      { viewBox, role: "group", "aria-label": `Lines by ${metric.label}` },
      bars.map((bar, place) => bar.lines.length && drawBar(bar, place)),
      outline && shape("path", { class: "outline", d: `M0 ${PLOT_HEIGHT}${outline}V${PLOT_HEIGHT}` }),
      shape("path", { class: "axis", d: `M0 ${PLOT_HEIGHT}h${PLOT_WIDTH}M-4 0h4` }),
      shape("text", { x: -7, y: 4, "text-anchor": "end" }, String(tallest)),
      metric.axis.ticks.map(tick),
    ),
  );
}
