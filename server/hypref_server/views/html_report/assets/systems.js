// The report on systems: what follows the reader's choice of a metric and of two systems.
// systems_page.py makes the data.

import { causesOf, drawCauses } from "./causes.js";
import { barsOf, drawHistogram } from "./histogram.js";
import { allOutputsTable, figureOf, pairTable } from "./outputs.js";
import { element } from "./row.js";
import { drawLines, goToLines, TABLE_VIEW } from "./table.js";
import { byId, change, readData, start, view } from "./view.js";

const data = await readData();
data.metrics.forEach((metric, column) => Object.assign(metric, { column }));
const names = data.systems.map(({ name }) => name);

let drawn = {}; // what depends on the chosen systems and metric: {choice, pair, all, foci}

function draw() {
  const choice = JSON.stringify([view.system, view.baseline, view.metric]);
  if (choice !== drawn.choice) drawn = { choice, ...drawChoice() };
  const showsAll = view.show === "all" && names.length > 1;
  document.body.classList.toggle("all-outputs", showsAll);
  const table = showsAll ? drawn.all : drawn.pair;
  drawLines({ ...table, focus: drawn.foci.find(({ key, label }) => (key ?? label) === view.focus) });
}

function drawChoice() {
  const system = Math.max(0, names.indexOf(view.system));
  const baseline = view.baseline === names[system] || names.length < 2 ? null : names.indexOf(view.baseline);
  const metric = data.metrics.find(({ name }) => name === view.metric) ?? data.metrics[0];
  for (const part of document.querySelectorAll("[data-metric]"))
    part.hidden = part.dataset.metric !== metric.name;
  for (const part of document.querySelectorAll("[data-system]"))
    part.hidden = part.dataset.system !== `${system}`;
  for (const row of document.querySelectorAll("[data-pick]")) {
    const role = { [view.baseline]: "baseline", [view.system]: "system" };
    row.dataset.role = Object.hasOwn(role, row.dataset.pick) ? role[row.dataset.pick] : "";
  }
  if (names.length > 1) drawDifference(system, baseline);
  const pair = { ...pairTable(data, system, baseline), action: names.length > 2 ? allOutputsButton : null };
  const causes = baseline === null ? [] : causesOf(data, system, baseline, metric);
  byId("causes").hidden = !causes.length;
  byId("cause-groups").replaceChildren(...causes.map(drawCauses));
  byId("more-causes").hidden = baseline === null || Boolean(data.pairs[system][baseline].causes);
  const bars = drawDistributions(pair.lines, system, baseline);
  return {
    pair,
    all: allOutputsTable(data, metric),
    foci: [...bars, ...causes.flatMap((group) => group.causes)],
  };
}

function drawDifference(system, baseline) {
  const { verdict = "is compared with itself. Choose another baseline.", estimates = [] } =
    data.pairs[system][baseline] ?? {};
  const tile = ({ delta, outcome, lines }, column) =>
    element(
      "div",
      { className: "tile" },
      element("h3", {}, data.metrics[column].label),
      element("span", { className: `score ${["better", "worse"].includes(outcome) ? outcome : ""}` }, delta),
      lines.map((line) => element("small", {}, line)),
    );
  byId("verdict").replaceChildren(element("b", {}, element("bdi", {}, names[system])), ` ${verdict}`);
  for (const button of document.querySelectorAll(".to-pair")) {
    button.textContent = `Compare ${view.system} with ${view.baseline} ↓`;
  }
  byId("differences-by-metric").replaceChildren(...estimates.map(tile));
  byId("differences-by-metric").hidden = !estimates.length;
}

// Returns the bars, each of which is a focus.
function drawDistributions(lines, system, baseline) {
  const plots = data.metrics
    .filter(({ axis }) => axis)
    .map((metric) => {
      const bars = (index, some) => barsOf(metric, some, ({ outputs }) => figureOf(outputs[index], metric));
      return [metric, bars(system, lines), baseline === null ? [] : bars(baseline, data.segments)];
    });
  byId("distribution").hidden = !plots.length;
  byId("plots").replaceChildren(...plots.map((plot) => drawHistogram(...plot)));
  return plots.flatMap(([, bars]) => bars);
}

function allOutputsButton(line) {
  const onclick = () => goToLines({ show: "all", search: `:${drawn.all.number(line)}` });
  const properties = { type: "button", className: "link screen-only", onclick };
  return element("button", properties, `All ${names.length} outputs`);
}

function onClick(selector, handle) {
  for (const target of document.querySelectorAll(selector)) target.onclick = () => handle(target.dataset);
}

onClick("#swap", () => change({ system: view.baseline, baseline: view.system }));
onClick(".to-pair", () => byId("pair").scrollIntoView());
onClick("[data-rank-by]", ({ rankBy }) => {
  change({ metric: rankBy });
  document.querySelector("[data-metric]:not([hidden]) [aria-sort] button").focus();
});
onClick("[data-show-group]", ({ showGroup }) => goToLines({ group: showGroup }));
// The system that was chosen before becomes the baseline, so that any two clicks make a pair.
onClick("[data-pick]", ({ pick }) => pick !== view.system && change({ system: pick, baseline: view.system }));

const filters = { group: "", finding: "", annotation: "", outcome: "" };
start({ ...TABLE_VIEW, ...filters, ...data.view, show: "pair", differences: "on" }, draw);
