/** The table's page: its keys and the mouse. The server does the thinking, and users' text is only ever text. */

import "./table.css";

import type { Offsets } from "../../table/messages";
import { Player } from "../player";
import type { Cell } from "./cell";
import { Grid } from "./grid";
import { listen, tell } from "./host";
import type { Row } from "./row";

const PAGE_ROWS = 10;
const KEPT_TAGS = "Inline tags are kept. Change them in the text editor.";

const grid = new Grid();
const { controls, scroller } = grid;
const player = new Player();
let reported = "";
let reveals = 0; // the number of the latest that the extension has ordered

function rowOf(target: EventTarget | null): Row | undefined {
  return [...grid.rows.values()].find(({ element }) => target instanceof Node && element.contains(target));
}

/** Tells the extension where the cursor is, if that is news. */
function reportPlace(): void {
  const place = grid.selected?.place;
  if (place && !grid.target && JSON.stringify(place) !== reported) {
    reported = JSON.stringify(place);
    player.follow(place.key);
    tell({ type: "moved", place, reveals });
  }
}

function goBy(rows: number, cell: Cell | undefined, toEnd = false): void {
  const from = scroller.positionOf(grid.target?.key ?? grid.selected?.data.key) ?? 0;
  const key = scroller.keys[Math.max(0, Math.min(from + rows, scroller.keys.length - 1))];
  const at = toEnd ? Number.MAX_SAFE_INTEGER : 0;
  if (key !== undefined && (key !== grid.selected?.data.key || !cell)) {
    grid.go({ key, kind: cell?.column.kind ?? "draft", span: [at, at], takesFocus: true });
  }
}

/** Moves to the next piece of a long segment, or the one before. Returns whether there is one. */
function goToPiece(row: Row, cell: Cell, step: number): boolean {
  const cells = row.column(cell.column.kind);
  const next = cells[cells.indexOf(cell) + step];
  if (next?.area) {
    const at = step < 0 ? next.text.length : 0;
    next.area.focus({ preventScroll: true });
    next.area.setSelectionRange(at, at);
    scroller.show(next.element);
  }
  return next !== undefined;
}

/** Acts on a key among the rows, and returns whether that is all that the key does. */
function moveByKey({ key, ctrlKey, metaKey, shiftKey, altKey }: KeyboardEvent): boolean {
  const [row, far] = [grid.selected, ctrlKey || metaKey];
  const cell = row?.focused;
  if (shiftKey || altKey) {
    return false;
  }
  const steps: Record<string, number | undefined> = far
    ? { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }
    : { Enter: cell ? 1 : 0, PageUp: -PAGE_ROWS, PageDown: PAGE_ROWS };
  const step = steps[key];
  if (step !== undefined) {
    goBy(step, cell);
    return true;
  }
  if ((key === "ArrowUp" || key === "ArrowDown") && (!cell || cell.isAtEdge(key === "ArrowDown"))) {
    const own = key === "ArrowDown" ? 1 : -1;
    if (!(row && cell && goToPiece(row, cell, own))) {
      goBy(own, cell, own < 0);
    }
    return true;
  }
  const edges: Record<string, Offsets | undefined> = {
    Backspace: [-1, cell?.start ?? 0],
    Delete: [1, (cell?.start ?? 0) + (cell?.text.length ?? 0)],
  };
  const [side, edge] = edges[key] ?? [];
  if (row && cell && side && cell.selection.every((at) => at === edge)) {
    goToPiece(row, cell, side); // where the key then does its usual work
  }
  if (key === "Escape" && row?.element.classList.contains("unwritten")) {
    tell({ type: "discard", key: row.data.key });
  }
  return false;
}

/** Acts on a key anywhere, and returns whether VS Code must not see it. */
function actOnKey(event: KeyboardEvent): boolean {
  const isInRows = event.target instanceof Node && scroller.element.contains(event.target);
  // By its place on the keyboard if it has no Latin letter, as with a Hebrew layout.
  const letter = /^[a-z]$/i.test(event.key)
    ? event.key.toLowerCase()
    : event.code.replace("Key", "").toLowerCase();
  const chord = (event.ctrlKey || event.metaKey) && !event.altKey ? letter : "";
  if ((chord === "z" || chord === "y") && event.target === controls.search) {
    event.stopPropagation(); // or VS Code would undo in the draft
  } else if (chord === "z" || chord === "y") {
    tell({ type: "history", command: chord === "y" || event.shiftKey ? "redo" : "undo" });
    return true;
  } else if (chord === "f" && !event.shiftKey) {
    controls.search.focus();
    controls.search.select();
    return true;
  } else if (event.target === controls.search && ["Enter", "ArrowDown"].includes(event.key)) {
    goBy(0, undefined);
    return true;
  }
  return isInRows && moveByKey(event);
}

document.addEventListener("keydown", (event) => {
  if (event.isComposing) {
    event.stopPropagation();
    return;
  }
  reportPlace(); // VS Code gets the key next, and its command must find the cursor where it is
  if (actOnKey(event)) {
    event.stopPropagation();
    event.preventDefault();
  } else if (/^F[1-9]$/.test(event.key)) {
    event.preventDefault(); // a browser has its own use for some
  }
});

function takeTyping({ target }: Event): void {
  const row = rowOf(target);
  const cell = row?.cellOf(target);
  if (row?.isComposing) {
    cell?.fit();
  } else if (row && cell) {
    row.takeTyping(cell);
    grid.typed();
  }
}

scroller.element.addEventListener("input", takeTyping);
scroller.element.addEventListener("beforeinput", (event) => {
  const isReadOnly = event.target instanceof Element && event.target.ariaReadOnly === "true";
  if (isReadOnly || event.inputType.startsWith("history")) {
    event.preventDefault();
  }
});
for (const name of ["compositionstart", "compositionend"]) {
  scroller.element.addEventListener(name, (event) => {
    Object.assign(rowOf(event.target) ?? {}, { isComposing: name === "compositionstart" });
    takeTyping(event);
  });
}

scroller.element.addEventListener("focusin", ({ target }) => {
  const row = rowOf(target);
  if (row) {
    grid.select(row);
  }
});
scroller.element.addEventListener("pointerdown", () => {
  [grid.isHeld, grid.target] = [true, undefined];
});
for (const name of ["pointerup", "pointercancel", "blur"]) {
  window.addEventListener(name, () => {
    grid.isHeld = false;
    grid.refresh();
  });
}
scroller.element.addEventListener("click", ({ target }) => {
  const row = rowOf(target);
  // Words that have been selected in a reference stay so, to be copied.
  if (row && !row.focused && getSelection()?.isCollapsed) {
    const piece = target instanceof Element ? target.closest(".piece") : null;
    (piece?.querySelector<HTMLElement>(".draft textarea") ?? row.draftCell?.area)?.focus({
      preventScroll: true,
    });
  }
  grid.select(row ?? grid.selected);
});
window.addEventListener("focus", () => {
  if (document.activeElement === document.body && !grid.isHeld) {
    grid.selected?.draftCell?.area?.focus({ preventScroll: true });
  }
});
document.addEventListener("selectionchange", () => {
  reportPlace();
  grid.showLinkedWords();
});

listen((message) => {
  switch (message.type) {
    case "changed":
      grid.changed();
      break;
    case "written":
      Object.assign(grid.rows.get(message.key) ?? {}, { written: message.text });
      controls.remark.value = message.keptTags ? KEPT_TAGS : "";
      break;
    case "unwritten":
      grid.setUnwritten(message.all);
      break;
    case "reveal":
      [reported, reveals] = ["", message.reveals];
      if (message.cell) {
        grid.go({ ...message.cell, kind: "draft", takesFocus: true, isInFile: message.cell.span[1] > 0 });
      }
      break;
    case "collapse": {
      const area = grid.selected?.focused?.area;
      area?.setSelectionRange(area.selectionEnd, area.selectionEnd);
      break;
    }
    case "play":
      player.toggle(message.audio);
      break;
    case "hide":
      grid.hide(message.labels);
      break;
    case "arrange":
      controls.arrange(message.change);
  }
});

document.body.append(controls.bar, controls.notices, grid.element, controls.refusals, player.element);
tell({ type: "ready" });
