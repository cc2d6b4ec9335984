// The table of lines. Users' text enters the page only as text nodes. lines.py describes the data.

const PAGE_SIZE = 50;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const rightToLeft = new Set(data.rightToLeft);

const state = {
  system: null,
  focus: null, // the lines of a cause or of a bar: {label, lines, words}
  sort: null, // {column, direction}; without one, lines keep the order of the focus or of the file
  page: 0,
  lines: [],
};

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// Filters and columns

const isCompared = () => state.system !== data.systems[0];
const baselineOf = (line) => data.systems[0].lines[line.baseline];
const lossOf = (line) => (baselineOf(line) ? line.edits - baselineOf(line).edits : null);
const signed = (number) => (number > 0 ? `+${number}` : `${number}`.replace("-", "−"));

// For each drop-down list: its first choice, and the other choices that a line falls under.
const FILTERS = {
  finding: ["Findings: all lines", (line) => kinds("Any finding", line.findings, (note) => [note.title])],
  annotation: [
    "Review: all lines",
    (line) => [
      ...kinds("Any annotation", line.annotations, (note) => note.kinds),
      ...(state.system.hasReview
        ? [line.reviewed ? "Reviewed" : line.changed ? "Changed since review" : "Not reviewed"]
        : []),
    ],
  ],
  outcome: [
    "Won or lost: all lines",
    (line) => (baselineOf(line) ? [["Won", "Tied", "Lost"][Math.sign(lossOf(line)) + 1]] : []),
  ],
};

function kinds(any, notes, kindsOf) {
  return notes ? [any, ...notes.flatMap(kindsOf)] : [];
}

function fillFilter(id, [all, choicesOf]) {
  const counts = new Map();
  for (const line of state.system.lines) {
    for (const choice of new Set(choicesOf(line))) counts.set(choice, (counts.get(choice) ?? 0) + 1);
  }
  const list = byId(id);
  const chosen = list.value;
  const choices = [...counts].sort((a, b) => b[1] - a[1]);
  list.replaceChildren(
    new Option(all, ""),
    ...choices.map(([name, n]) => new Option(`${name} (${n})`, name)),
  );
  list.value = counts.has(chosen) ? chosen : "";
  list.hidden = !counts.size;
}

// `worstFirst` is the direction of the first click on a heading.
const LINE = { label: "Line", value: (line) => line.line, write: String, worstFirst: 1 };
const LOSS = {
  label: "Edits vs baseline",
  value: lossOf,
  write: signed,
  tone: (loss) => ["better", "", "worse"][Math.sign(loss) + 1],
  worstFirst: -1,
};
const FIGURES = [
  ...data.metrics.map((metric, column) => ({
    label: metric.label,
    value: (line) => line.figures[column],
    write: (figure) => figure.toFixed(metric.digits) + metric.unit,
    worstFirst: metric.higherIsBetter ? 1 : -1,
  })),
  { label: "Edits", value: (line) => line.edits, write: String, worstFirst: -1 },
];
const figureColumns = () => (isCompared() ? [...FIGURES, LOSS] : FIGURES);

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
const lineWanted = () => /^:(\d+)$/.exec(byId("search").value.trim())?.[1];
const searched = () => (lineWanted() ? "" : escaped(byId("search").value.trim()));

function searchableTexts(line) {
  const ids = [line.text, line.source, ...(line.references ?? []), baselineOf(line)?.text];
  const notes = [...(line.findings ?? []), ...(line.annotations ?? [])];
  return [
    ...ids.map((id) => data.texts[id]),
    ...notes.flatMap((note) => [note.message, note.comment]),
    line.id,
  ];
}

function chooseLines() {
  let lines = state.focus?.lines ?? state.system.lines;
  for (const [id, [, choicesOf]] of Object.entries(FILTERS)) {
    const chosen = byId(id).value;
    if (chosen) lines = lines.filter((line) => choicesOf(line).includes(chosen));
  }
  if (lineWanted()) {
    const wanted = Number(lineWanted());
    lines = state.system.lines.filter((line) => line.line === wanted);
  } else if (searched()) {
    const pattern = new RegExp(searched(), "iu");
    lines = lines.filter((line) => searchableTexts(line).some((text) => text && pattern.test(text)));
  }
  if (!state.sort) return lines;
  const { column, direction } = state.sort;
  const key = (line) => (column.value(line) === null ? Infinity : direction * column.value(line));
  return [...lines].sort((a, b) => key(a) - key(b) || a.line - b.line);
}

// Drawing

// Matches what was searched for, and the words of the cause in focus where they stand as whole words.
function hitPattern() {
  const letter = "[\\p{L}\\p{M}\\p{N}]";
  const whole = (word) =>
    data.spaced && new RegExp(letter, "u").test(word) ? `(?<!${letter})${word}(?!${letter})` : word;
  const words = (state.focus?.words ?? []).map((word) => whole(escaped(word)));
  const choices = [searched(), ...words].filter(Boolean);
  return choices.length ? new RegExp(choices.join("|"), "giu") : null;
}

// `marks` maps a class to its offsets: start, end, start, end and so on. Marks may overlap.
function markedText(text, marks) {
  const steps = Object.entries(marks)
    .flatMap(([name, offsets]) => (offsets ?? []).map((at, n) => ({ at, name, depth: n % 2 ? -1 : 1 })))
    .sort((a, b) => a.at - b.at);
  const depths = {};
  const parts = [];
  let done = 0;
  for (const { at, name, depth } of steps) {
    const className = Object.keys(depths)
      .filter((open) => depths[open] > 0)
      .join(" ");
    const part = text.slice(done, at);
    parts.push(part && className ? element("span", { className }, part) : part);
    depths[name] = (depths[name] ?? 0) + depth;
    done = at;
  }
  return [...parts, text.slice(done)];
}

const directionOf = (id) => (rightToLeft.has(id) ? "rtl" : "ltr");
const spansOf = (notes) => notes?.flatMap((note) => note.span ?? []);

function textRow(label, id, className, hits, marks = {}) {
  const text = data.texts[id];
  const hit =
    hits && [...text.matchAll(hits)].flatMap((match) => [match.index, match.index + match[0].length]);
  const properties = { className, dir: directionOf(id), lang: label === "Source" ? "" : data.language };
  return [
    element("dt", { className, title: label }, label),
    element("dd", properties, markedText(text, { ...marks, hit })),
  ];
}

// A quotation is isolated, so that right-to-left words in it leave the sentence around it alone.
function sentence(message) {
  return message.split(/(?<=“)([^“”]+)(?=”)/).map((part, n) => (n % 2 ? element("bdi", {}, part) : part));
}

function noteItem(note) {
  return element(
    "li",
    {},
    element("b", { className: `tag ${note.tone}` }, note.title),
    " ",
    sentence(note.message ?? ""),
    note.text && ["“", element("bdi", {}, note.text), "” "],
    note.comment && element("bdi", { className: "comment" }, note.comment),
  );
}

function drawBranch([label, marked, inside]) {
  const tone = marked ? " marked" : "";
  if (typeof inside === "string") {
    return element("div", { className: `leaf${tone}` }, label, element("small", { dir: "ltr" }, inside));
  }
  return element(
    "div",
    { className: "branch" },
    element("div", { className: `node${tone}`, dir: "ltr" }, label),
    element("div", { className: "children" }, inside.map(drawBranch)),
  );
}

function drawTree(line) {
  const { reference, moved, root } = line.tree;
  const against = data.references.length > 1 ? data.references[reference] : "the reference";
  return element(
    "details",
    { open: byId("trees").checked, title: "The numbers are the linked words' ranks in the reference." },
    element("summary", {}, `Word order: ${moved} moved against ${against}`),
    element("div", { className: "tree", dir: directionOf(line.text), lang: data.language }, drawBranch(root)),
  );
}

function textCell(line, hits) {
  const notes = [...(line.annotations ?? []), ...(line.findings ?? [])];
  const marks = { own: line.own, found: spansOf(line.findings), annotated: spansOf(line.annotations) };
  const referenceRow = (id, n) =>
    n === line.closest
      ? textRow(data.references[n], id, "reference", hits, { wanted: line.wanted })
      : textRow(data.references[n], id, "aside", hits);
  const more = [
    notes.length > 0 && element("ul", { className: "notes" }, notes.map(noteItem)),
    line.tree && drawTree(line),
  ];
  const list = element(
    "dl",
    {},
    line.source !== undefined && textRow("Source", line.source, "aside", hits),
    (line.references ?? []).flatMap(referenceRow),
    textRow("Output", line.text, "output", hits, marks),
    baselineOf(line) &&
      textRow("Baseline", baselineOf(line).text, "aside", hits, { own: baselineOf(line).own }),
    more.some(Boolean) && [element("dt"), element("dd", {}, more)],
  );
  return element("td", {}, list);
}

function figureCell(line, column) {
  const value = column.value(line);
  const className = `number ${(value !== null && column.tone?.(value)) || ""}`;
  return element("td", { className }, value === null ? "–" : column.write(value));
}

function drawRow(line, hits) {
  const number = figureCell(line, LINE);
  if (line.id) number.append(element("small", {}, line.id));
  if (line.reviewed) number.append(element("small", { title: "Reviewed" }, "✓"));
  if (line.changed) number.append(element("small", { title: "Changed since review" }, "✎"));
  const figures = figureColumns().map((column) => figureCell(line, column));
  return element("tr", {}, number, textCell(line, hits), figures);
}

function heading(column) {
  const sortBy = () => {
    const direction = state.sort?.column === column ? -state.sort.direction : column.worstFirst;
    state.sort = { column, direction };
    update();
  };
  const button = element("button", { type: "button", onclick: sortBy }, column.label);
  column.heading = element("th", { className: "number" }, button);
  return column.heading;
}

function draw() {
  const first = state.page * PAGE_SIZE;
  const shown = state.lines.slice(first, first + PAGE_SIZE);
  const hits = hitPattern();
  byId("rows").replaceChildren(...shown.map((line) => drawRow(line, hits)));
  byId("no-rows").hidden = shown.length > 0;
  byId("count").value = shown.length
    ? `${first + 1}–${first + shown.length} of ${state.lines.length}`
    : "0 of 0";
  byId("focus").hidden = !state.focus;
  byId("focus").textContent = `${state.focus?.label ?? ""} ×`;
  const [previous, next] = document.querySelectorAll("[data-turn]");
  previous.disabled = first === 0;
  next.disabled = first + PAGE_SIZE >= state.lines.length;
  for (const column of [LINE, ...figureColumns()]) {
    const order = state.sort?.direction > 0 ? "ascending" : "descending";
    if (state.sort?.column === column) column.heading.setAttribute("aria-sort", order);
    else column.heading.removeAttribute("aria-sort");
  }
}

// What the reader does

function update(page = 0) {
  state.lines = chooseLines();
  state.page = page;
  draw();
  if (byId("lines").getBoundingClientRect().top < 0) byId("lines").scrollIntoView();
}

function showSystem() {
  const chosen = document.querySelector("#systems :checked").value;
  Object.assign(state, { system: data.systems[chosen], focus: null, sort: null });
  for (const panel of document.querySelectorAll("[data-system]"))
    panel.hidden = panel.dataset.system !== chosen;
  for (const [id, filter] of Object.entries(FILTERS)) fillFilter(id, filter);
  byId("columns").replaceChildren(heading(LINE), element("th", {}, "Text"), ...figureColumns().map(heading));
  update();
}

function focusOn(focus) {
  for (const id of ["search", ...Object.keys(FILTERS)]) byId(id).value = "";
  Object.assign(state, { focus, sort: null });
  update();
  byId("lines").scrollIntoView();
  byId("focus").focus({ preventScroll: true });
}

function focusOnCause(button) {
  const segments = state.system.causes[button.closest("[data-group]").dataset.group][button.dataset.cause];
  const label = button.querySelector(".label").textContent;
  const words = [...label.matchAll(/“\u2068?(.+?)\u2069?”/g)].map((match) => match[1]);
  focusOn({ label, words, lines: segments.map((segment) => state.system.lines[segment]) });
}

function focusOnBar({ dataset: { column, label, low, high } }) {
  const inside = (figure) => figure !== null && figure >= Number(low) && figure < Number(high);
  focusOn({ label, lines: state.system.lines.filter((line) => inside(line.figures[column])) });
}

function on(selector, type, handle) {
  for (const target of document.querySelectorAll(selector)) {
    target.addEventListener(type, (event) => handle(target, event));
  }
}

on("#systems", "change", showSystem);
on("#search, #filters select", "input", () => update());
on("#trees", "change", draw);
on("[data-turn]", "click", (button) => update(state.page + Number(button.dataset.turn)));
on("[data-cause]", "click", focusOnCause);
on(".bar", "click", focusOnBar);
on(".bar", "keyup", (bar, event) => event.key === "Enter" && focusOnBar(bar));
on("#focus", "click", () => {
  state.focus = null;
  update();
});
showSystem();
