// Draws one row: a segment's texts with their marks, notes and tree. The report and the editor's table use it.
// Users' text enters the page only as text nodes. marked_row.py makes the data:
//
//   text  {label, text, kind, rightToLeft?, language?, figure?, marks?, notes?, tree?, cuts?}
//   kind  "output", "reference" or "aside"
//   marks {class: [start, end, start, end, …]}, in UTF-16 units; they may overlap, and an empty one is a gap
//   cuts  where a very long text falls into pieces, each of which goes with that piece of the other texts
//   note  {title, tone, message?, text?, comment?, span?, mark?}; `span` is drawn with the class `mark`
//   tree  {summary, root}; a branch is [label, marked, a node's branches or a leaf's ranks]

const TREE_KEY =
  "Each box is a run of the output's words, numbered by their places in the reference. " +
  "The arcs above say how the runs are arranged, and what that costs.";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat(2)) if (child) made.append(child);
  return made;
}

// `hits` is a global pattern whose matches are highlighted.
export function drawRow(texts, { hits = null, openTrees = false } = {}) {
  const draw = (text) => {
    const notes = text.notes?.length > 0 && element("ul", { className: "notes" }, text.notes.map(drawNote));
    const tree = text.tree && drawTree(text, openTrees);
    return [
      drawLabel(text),
      element("dd", { className: text.kind, ...script(text) }, drawText(text, hits)),
      (notes || tree) && element("dd", { className: "more" }, notes, tree),
    ];
  };
  const drawPiece = (piece) => element("dl", { className: "row" }, piece.filter(Boolean).map(draw));
  const pieces = piecesOf(texts).map(drawPiece);
  return pieces.length > 1 ? element("div", { className: "pieces" }, pieces) : pieces[0];
}

export const drawText = (text, hits) => markedText(text.text, marksOf(text, hits));
export const script = (text) => ({ dir: text.rightToLeft ? "rtl" : "ltr", lang: text.language ?? "" });
export const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"); // for a pattern

// A segment's texts, piece by piece. Most segments are one piece. Each text also gets its `start` in the whole.
export function piecesOf(texts) {
  const columns = texts.map((text) => (text ? cutUp(text) : []));
  const length = Math.max(1, ...columns.map((pieces) => pieces.length));
  return Array.from({ length }, (_, n) => columns.map((pieces) => pieces[n] ?? null));
}

function cutUp({ cuts = [], ...whole }) {
  if (!cuts.length) return [{ ...whole, start: 0 }];
  const [starts, { figure, tree, ...shared }] = [[0, ...cuts], whole];
  const pieces = starts.map((start, n) => {
    const text = whole.text.slice(start, cuts[n]);
    return { ...shared, text, start, marks: {}, notes: [], ...(n ? {} : { figure, tree }) };
  });
  const pieceAt = (offset) => {
    let [low, high] = [0, cuts.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      [low, high] = cuts[middle] <= offset ? [middle + 1, high] : [low, middle];
    }
    return low;
  };
  for (const [name, offsets] of Object.entries(marksOf(whole, null))) {
    for (let n = 0; n < offsets?.length; n += 2) {
      const [from, to] = [offsets[n], offsets[n + 1]];
      for (const { text, start, marks } of pieces.slice(pieceAt(from), pieceAt(Math.max(from, to - 1)) + 1)) {
        if (text || from === to)
          (marks[name] ??= []).push(Math.max(0, from - start), Math.min(text.length, to - start));
      }
    }
  }
  for (const { span, ...note } of whole.notes ?? []) pieces[span ? pieceAt(span[0]) : 0].notes.push(note);
  return pieces;
}

function drawLabel({ label, kind, figure }) {
  const name = element("bdi", {}, label);
  return element("dt", { className: kind, title: label }, name, figure && element("span", {}, figure));
}

function marksOf({ text, marks, notes = [] }, hits) {
  const found = hits ? [...text.matchAll(hits)] : [];
  const all = { ...marks, hit: found.flatMap((match) => [match.index, match.index + match[0].length]) };
  for (const { mark, span } of notes) if (span) all[mark] = [...(all[mark] ?? []), ...span];
  return all;
}

export function markedText(text, marks) {
  const steps = Object.entries(marks)
    .flatMap(([name, offsets]) =>
      (offsets ?? []).map((at, n) => ({ at, name, closes: n % 2, isGap: n % 2 && at === offsets[n - 1] })),
    )
    .sort((a, b) => a.at - b.at);
  const depths = {};
  const parts = [];
  let done = 0;
  for (const { at, name, closes, isGap } of steps) {
    const className = Object.keys(depths)
      .filter((open) => depths[open] > 0)
      .join(" ");
    const part = text.slice(done, at);
    parts.push(part && className ? element("span", { className }, part) : part);
    if (isGap) parts.push(element("span", { className: `${name} gap` }));
    depths[name] = (depths[name] ?? 0) + (closes ? -1 : 1);
    done = at;
  }
  return [...parts, text.slice(done)];
}

// A quotation is isolated, so that right-to-left words in it leave the sentence around it alone.
function sentence(message) {
  return message.split(/(?<=“)([^“”]+)(?=”)/).map((part, n) => (n % 2 ? element("bdi", {}, part) : part));
}

export function drawNote(note) {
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

export function drawTree(text, open) {
  return element(
    "details",
    { open },
    element("summary", {}, text.tree.summary),
    element("div", { className: "tree", ...script(text) }, drawBranch(text.tree.root)),
    element("small", {}, TREE_KEY),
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
