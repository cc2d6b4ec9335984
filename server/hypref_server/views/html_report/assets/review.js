// The lines of a review's report. review_lines.py describes the data.

import { drawNote, element } from "./row.js";
import { drawLines, TABLE_VIEW } from "./table.js";
import { readData, start, view } from "./view.js";

const LINES_A_PAGE = 200;
const CHANGES = { changed: "Changed segments", new: "New segments", removed: "Removed segments" };

const data = await readData();
const places = new Map(data.lines.map((line, place) => [line, place]));
const isProject = data.drafts.length > 1;

const capital = (word) => word[0].toUpperCase() + word.slice(1);
const figure = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
const errorsOf = (line) => (line.errors ?? []).filter((error) => error.severity);
const findingsOf = (line) => (view.checks && line.findings) || [];
const quoted = (text) => ["“", element("bdi", {}, text), "”"];

function drawError(error) {
  const { severity, status, penalty, rater } = error;
  const sign = severity && `${data.signs[severity]} ${capital(severity)}`;
  const cost = severity && status !== "orphaned" && `${figure(penalty)} point${penalty === 1 ? "" : "s"}`;
  const what = element(
    "p",
    {},
    element("b", {}, element("bdi", {}, error.category)),
    error.text?.trim() && [" ", quoted(error.text)],
    error.inSource && [" · in the source ", quoted(error.inSource)],
  );
  const facts = [cost, rater && element("bdi", {}, rater)].filter(Boolean).flatMap((each) => [each, " · "]);
  const standing = status && element("b", { className: `status ${status}` }, status);
  return [
    element("dt", {}, sign && element("b", { className: `severity of-${severity}` }, sign)),
    element(
      "dd",
      { className: "error" },
      element("div", {}, what, element("small", {}, standing ? [facts, standing] : facts.slice(0, -1))),
      error.comment && element("p", { className: "comment", dir: "auto" }, error.comment),
    ),
  ];
}

function drawBelow(line) {
  const findings = findingsOf(line);
  const checks = findings.length > 0 && [
    element("dt", {}, "Checks"),
    element("dd", {}, element("ul", { className: "notes" }, findings.map(drawNote))),
  ];
  const errors = (line.errors ?? []).map(drawError);
  return (checks || errors.length > 0) && element("dl", { className: "row below-texts" }, errors, checks);
}

// Findings are on the text as it is now, which is the last.
function textsOf(line) {
  const now = line.texts.at(-1);
  const found = findingsOf(line).flatMap(({ span }) => span ?? []);
  return [...line.texts.slice(0, -1), { ...now, marks: { ...now.marks, found } }];
}

function searchable(line) {
  const said = (line.errors ?? []).flatMap(({ category, rater, comment }) => [category, rater, comment]);
  return [...line.texts, ...said.map((text) => ({ text })), { notes: findingsOf(line) }];
}

function kindsOfLine(line) {
  const statuses = errorsOf(line).flatMap(({ status }) => ["Errors", `Errors: ${status}`]);
  return [...statuses, CHANGES[line.change], findingsOf(line).length && "Checks"].filter(Boolean);
}

const column = (label, key, write, worstFirst) =>
  data.lines.some((line) => typeof line[key] === "number") && {
    label,
    value: (line) => line[key] ?? null,
    write,
    worstFirst,
  };

function draw(size = LINES_A_PAGE) {
  const ofErrors = (choice) => (line) => errorsOf(line).map(choice).filter(Boolean);
  const raters = new Set(data.lines.flatMap(ofErrors(({ rater }) => rater)));
  drawLines({
    lines: data.lines.filter(
      (line) =>
        line.errors?.length || line.change || typeof line.score === "number" || findingsOf(line).length,
    ),
    number: (line) => line.line,
    place: (line) => places.get(line),
    row: textsOf,
    searchable,
    action: drawBelow,
    caption: (line) => [isProject && data.drafts[line.draft], line.id],
    badges: (line) => (line.reviewed ? [["✓", "Reviewed"]] : []),
    columns: [
      column("Penalty", "penalty", figure, -1),
      column("Score", "score", figure, 1),
      column("HTER", "hter", (value) => value.toFixed(1), -1),
    ].filter(Boolean),
    filters: {
      show: ["All lines", kindsOfLine],
      draft: isProject ? ["All drafts", (line) => [data.drafts[line.draft]]] : [null],
      severity: ["Any severity", ofErrors(({ severity }) => capital(severity))],
      category: ["Any category", ofErrors(({ category }) => category)],
      rater: raters.size > 1 ? ["Any rater", ofErrors(({ rater }) => rater)] : [null],
    },
    focus: null,
    size,
    sort: "-Penalty",
  });
}

// On paper, no error may be left behind on another page of the table.
addEventListener("beforeprint", () => draw(Infinity));
addEventListener("afterprint", () => draw());

const filters = { show: "", draft: "", severity: "", category: "", rater: "" };
start({ ...TABLE_VIEW, ...filters, checks: "on" }, () => draw());
