/** The page in the line panel. Users' text only ever becomes text nodes. */

import type { Card, CardLine, Span } from "../protocol";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

interface Content {
  line: number;
  card: Card | null;
  findings: { message: string; severity: string }[];
}

function element(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function row(label: string, spans: Span[], rightToLeft = false, className = ""): HTMLElement[] {
  const text = element("div", "text", ...spans.map((span) => element("span", span.style, span.text)));
  text.dir = rightToLeft ? "rtl" : "ltr";
  return [element("div", `label ${className}`, label), text];
}

function rows(lines: CardLine[]): HTMLElement[] {
  return lines.flatMap((line) => row(line.label, line.spans, line.rightToLeft));
}

function picture(alt: string, src: string): HTMLElement {
  return Object.assign(document.createElement("img"), { alt, src });
}

function tree(svg: string): HTMLElement[] {
  const drawing = picture("permutation tree", `data:image/svg+xml,${encodeURIComponent(svg)}`);
  return [element("div", "label", "Order"), element("div", "text", drawing)];
}

function draw({ line, card, findings }: Content): HTMLElement[] {
  if (!card) {
    return [element("div", "empty", "Put the cursor on a line of a hypothesis.")];
  }
  return [
    ...row(`Line ${line}`, card.headline),
    ...findings.flatMap(({ message, severity }) =>
      row("Finding", [{ text: message, style: "plain" }], false, severity),
    ),
    ...rows(card.lines),
    ...(card.tree ? tree(card.tree) : []),
    ...rows(card.afterTree),
  ];
}

window.addEventListener("message", ({ data }: MessageEvent<Content>) => {
  const image = data.card?.image ? [picture("the image that this line describes", data.card.image)] : [];
  document.querySelector("main")?.replaceChildren(...draw(data));
  document.querySelector("aside")?.replaceChildren(...image);
});
acquireVsCodeApi().postMessage("loaded");
