/** What the selected row opens to: the parts of its scores, the links of its words, its tree and its image. */

import type { Explanation, Links, MarkedText, Offsets } from "../../table/messages";
import { ask, drawTree, element, oneAtATime, script } from "./host";
import type { Row } from "./row";
import type { Scroller } from "./scroller";

const SVG = "http://www.w3.org/2000/svg";
const GAP = 40; // pixels between the two lines of words

/** It stands below the piece that has the cursor, and stays where it was until the next one has come. */
export class ExplanationPane {
  private readonly element = element("div", { className: "explanation", role: "row" });
  private row?: Row;
  private wanted = "";

  constructor(private readonly scroller: Scroller) {}

  /** `changes` is a count that rises whenever the row's results may have changed. */
  open(row: Row | undefined, changes: number): void {
    const wanted = JSON.stringify([row?.data.key, row?.draftCell?.start, changes]);
    if (wanted !== this.wanted || row !== this.row) {
      [this.row, this.wanted] = [row, wanted];
      this.fetch();
    }
  }

  close(): void {
    [this.row, this.wanted] = [undefined, ""];
    this.element.remove();
  }

  private readonly fetch = oneAtATime(async () => {
    const [{ row, scroller }, cell] = [this, this.row?.draftCell];
    const stretch: Offsets = cell ? [cell.start, cell.start + cell.text.length] : [0, 0];
    const answer = row && (await ask("Explanation", { key: row.data.key, stretch }).catch(() => null));
    const piece = cell?.element.parentElement;
    if (!row || !answer || !piece) {
      this.element.remove();
    } else if (row === this.row) {
      const [opens, before] = [piece.nextElementSibling !== this.element, piece.getBoundingClientRect().top];
      this.element.replaceChildren(...drawExplanation(answer, row.shownDraft, row.data.id));
      piece.after(this.element);
      scroller.place(row.data.key);
      scroller.element.scrollTop += piece.getBoundingClientRect().top - before;
      if (opens && row.focused) {
        scroller.show(piece, this.element);
      }
    }
  });
}

/** `draft` gives the direction and the language. Nothing, if there is nothing to explain. */
function drawExplanation(
  { lines, links, tree, image }: Explanation,
  draft: MarkedText,
  id: string | null,
): HTMLElement[] {
  const labelled = (label: string, content: HTMLElement | string): HTMLElement[] => [
    element("dt", {}, label),
    element("dd", {}, content),
  ];
  const parts = [
    ...(links ? [labelled("Words", drawLinks(links, draft))] : []),
    ...lines.map(([label, text]) => labelled(label, text)),
    ...(tree ? [labelled("Tree", drawTree({ ...draft, tree }, true))] : []),
    ...(id ? [labelled("Id", element("bdi", {}, id))] : []),
  ];
  const picture = image && element("img", { src: image, alt: "The image that this caption describes" });
  return parts.length ? [element("div", { role: "gridcell" }, element("dl", {}, parts), picture)] : [];
}

/** The draft's words above the reference's, with a line between each two that are linked. */
function drawLinks({ label, own, other, links }: Links, draft: MarkedText): HTMLElement {
  const [above = [], below = []] = [own, other].map((words, side) =>
    words.map((word, at) => {
      const link = links.find((each) => each[side] === at);
      return element("span", { className: link ? (link[2] ? "moved" : "linked") : "", title: word }, word);
    }),
  );
  const lines = document.createElementNS(SVG, "svg");
  const moved = links.filter((link) => link[2]).map(([at]) => own[at]);
  const figure = element(
    "div",
    {
      className: "links",
      role: "img",
      ariaLabel: `Links to ${label}. Moved: ${moved.join(" ") || "none"}.`,
      ...script(draft),
    },
    element("div", { title: "Draft" }, above),
    lines,
    element("div", { title: label }, below),
  );
  // The words' places are known only once they are laid out, and change with the width.
  new ResizeObserver(() => {
    const { left } = lines.getBoundingClientRect();
    const middle = (word?: HTMLElement): number => {
      const { x = 0, width = 0 } = word?.getBoundingClientRect() ?? {};
      return x + width / 2 - left;
    };
    const paths = links.map(([here, there, hasMoved]) => {
      const [path, from, to] = [
        document.createElementNS(SVG, "path"),
        middle(above[here]),
        middle(below[there]),
      ];
      path.setAttribute("d", `M${from} 0C${from} ${GAP / 3} ${to} ${(2 * GAP) / 3} ${to} ${GAP}`);
      path.classList.toggle("moved", hasMoved);
      return path;
    });
    lines.replaceChildren(...paths);
  }).observe(figure);
  lines.setAttribute("height", String(GAP));
  return figure;
}
