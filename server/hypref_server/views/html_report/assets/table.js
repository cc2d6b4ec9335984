// The table of lines: its search, filters, sorting and pages. lines.html.jinja has its markup.

import { drawRow, element, escaped } from "./row.js";
import { byId, change, view } from "./view.js";

export const TABLE_VIEW = { search: "", focus: "", sort: "", page: "1", size: "", trees: "" };

// The choices of a filter by notes: `any`, and each note's kinds.
export const kinds = (any, notes, kindsOf) => (notes?.length ? [any, ...notes.flatMap(kindsOf)] : []);

// Draws the lines that the view asks for. A line can be anything that `table` understands:
//
//   lines    all of them, in their order while no column is sorted by
//   number   line => its number in the file
//   place    optional: line => its place among equals in a sort, if that is not its number
//   row      line => its texts, for `drawRow`; a quicker `searchable` can stand in for it in the search
//   caption  line => [its id, its group and the like]
//   badges   line => [[sign, title]], to stand below its number
//   action   optional: line => an element to stand below its texts
//   columns  [{label, value(line), write(value), worstFirst, tone?(value), title?}]; `value` may be null, and
//            `worstFirst`, 1 or -1, is the direction of the first click
//   filters  {name in the view: [the choice of all lines, line => the other choices that it falls under]}
//   focus    null, or {label, lines, hits?}: some of the lines, and a pattern's source for words to highlight
//   size     the lines on a page, unless the reader chooses; `sort` likewise, such as "-Edits"
export function drawLines(table) {
  const numbers = { label: "Line", value: table.number, write: String, worstFirst: 1 };
  const columns = [numbers, ...table.columns];
  const sort = sortOf(columns, view.sort || (table.focus ? "" : table.sort));
  const lines = sorted(chooseLines(table), sort, table.place ?? table.number);
  const size = Number(view.size) || table.size;
  const pages = Math.max(1, Math.ceil(lines.length / size));
  const page = Math.min(pages, Math.max(1, parseInt(view.page) || 1));
  const first = page > 1 ? (page - 1) * size : 0;
  const shown = lines.slice(first, first + size);
  const hits = [searched(), table.focus?.hits].filter(Boolean).join("|");
  const options = { hits: hits && new RegExp(hits, "giu"), openTrees: Boolean(view.trees) };

  drawHeadings(columns, sort);
  byId("rows").replaceChildren(...shown.map((line) => drawLine(line, table, columns, options)));
  byId("no-rows").hidden = shown.length > 0;
  byId("focus").hidden = !table.focus;
  byId("focus").textContent = `${table.focus?.label ?? ""} ×`;
  byId("focus").onclick = () => change({ focus: "" });
  byId("size").options[0].text = `${table.size} a page`;
  byId("count").value = `${shown.length ? `${first + 1}–${first + shown.length}` : 0} of ${lines.length}`;
  for (const button of document.querySelectorAll("[data-turn]")) {
    const next = page + Number(button.dataset.turn);
    button.disabled = next < 1 || next > pages;
    button.onclick = () => {
      change({ page: String(next) });
      returnToTop();
    };
  }
}

// Shows just the lines of `choices`, such as a focus or one filter's choice, whatever was chosen before.
export function goToLines(choices) {
  const filters = [...document.querySelectorAll("select.filter")].map(({ name }) => [name, ""]);
  change({ search: "", focus: "", sort: "", ...Object.fromEntries(filters), ...choices }, true);
  byId("lines").scrollIntoView();
  byId("lines").focus({ preventScroll: true });
}

function returnToTop() {
  if (byId("lines").getBoundingClientRect().top < 0) byId("lines").scrollIntoView();
}

// Choosing lines

const lineWanted = () => Number(/^:(\d+)$/.exec(view.search.trim())?.[1]);
const searched = () => (lineWanted() ? "" : escaped(view.search.trim()));

function searchableTexts(line, table) {
  const texts = (table.searchable ?? table.row)(line).filter(Boolean);
  const notes = texts.flatMap((text) => text.notes ?? []);
  return [
    ...table.caption(line),
    ...texts.flatMap((text) => [text.text, text.tree?.summary]),
    ...notes.flatMap((note) => [note.title, note.message, note.text, note.comment]),
  ];
}

// Also fills the filters' lists. A choice's count is of the lines that it would leave, given the other filters.
function chooseLines(table) {
  let lines = table.focus?.lines ?? table.lines;
  if (lineWanted()) {
    lines = table.lines.filter((line) => table.number(line) === lineWanted());
  } else if (searched()) {
    const pattern = new RegExp(searched(), "iu");
    lines = lines.filter((line) => searchableTexts(line, table).some((text) => text && pattern.test(text)));
  }
  const filters = Object.entries(table.filters);
  const passing = (unless) => {
    const active = filters.filter(([name]) => view[name] && name !== unless && !lineWanted());
    return lines.filter((line) => active.every(([name, [, of]]) => of(line).includes(view[name])));
  };
  for (const list of document.querySelectorAll("select.filter")) {
    const [all, choicesOf] = table.filters[list.name] ?? [];
    list.hidden = !all || !(view[list.name] || table.lines.some((line) => choicesOf(line).length));
    if (!list.hidden) fillFilter(list, all, passing(list.name).map(choicesOf));
  }
  return passing();
}

function fillFilter(list, all, choicesByLine) {
  const chosen = view[list.name];
  const counts = new Map(chosen ? [[chosen, 0]] : []);
  for (const choices of choicesByLine) {
    for (const choice of new Set(choices)) counts.set(choice, (counts.get(choice) ?? 0) + 1);
  }
  const choices = [...counts].sort((a, b) => b[1] - a[1] || a[0].localeCompare(b[0]));
  const options = choices.map(([name, count]) => new Option(`${name} (${count})`, name));
  list.replaceChildren(new Option(all, ""), ...options);
  list.value = chosen;
}

function sortOf(columns, choice = "") {
  const column = columns.find(({ label }) => label === choice.replace(/^-/, ""));
  return column && { column, direction: choice.startsWith("-") ? -1 : 1 };
}

function sorted(lines, sort, number) {
  if (!sort) return lines;
  const key = (value) => (value === null ? Infinity : sort.direction * value);
  const keys = new Map(lines.map((line) => [line, key(sort.column.value(line))]));
  return [...lines].sort((a, b) => keys.get(a) - keys.get(b) || number(a) - number(b));
}

// Drawing

function drawHeadings(columns, sort) {
  const focused = [...byId("columns").querySelectorAll("button")].indexOf(document.activeElement);
  const [first, ...others] = columns.map((column) => drawHeading(column, sort));
  byId("columns").replaceChildren(first, element("th", { className: "text" }, "Text"), ...others);
  byId("columns").querySelectorAll("button")[focused]?.focus({ preventScroll: true });
}

function drawHeading(column, sort) {
  const direction = sort?.column === column ? sort.direction : 0;
  const onclick = () => {
    change({ sort: ((-direction || column.worstFirst) < 0 ? "-" : "") + column.label });
    returnToTop();
  };
  const [, name, rest] = /^(\S*)(.*)$/s.exec(column.label);
  const label = [element("span", {}, name), rest && element("small", {}, rest)];
  const button = element("button", { type: "button", title: column.title ?? "", onclick }, label);
  const ariaSort = ["descending", null, "ascending"][direction + 1];
  return element("th", { className: "number", ariaSort }, button);
}

function drawLine(line, table, columns, options) {
  const [number, ...figures] = columns.map((column) => {
    const value = column.value(line);
    const className = `number ${(value !== null && column.tone?.(value)) || ""}`;
    return element("td", { className }, value === null ? "–" : column.write(value));
  });
  number.append(...table.badges(line).map(([sign, title]) => element("small", { title }, sign)));
  const title = table.caption(line).filter(Boolean).join(" · ");
  const caption = title && element("small", { className: "caption", title }, title);
  const text = element(
    "td",
    { className: "text" },
    caption,
    drawRow(table.row(line), options),
    table.action?.(line),
  );
  return element("tr", {}, number, text, figures);
}

byId("filters").addEventListener("input", returnToTop);
// The headings stick below the filters, which take more rows in a narrow window.
new ResizeObserver(([{ target }]) => {
  byId("lines").style.setProperty("--filters", `${Math.floor(target.getBoundingClientRect().height)}px`);
}).observe(byId("filters"));
