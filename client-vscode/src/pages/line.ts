/** The page in the line panel. Users' text only ever becomes text nodes. */

import type { Audio, Card, CardLine, Span } from "../protocol";
import { Player } from "./player";

declare function acquireVsCodeApi(): { postMessage(message: unknown): void };

interface Content {
  line: number;
  card: Card | null;
  findings: { message: string; severity: string }[];
}

const host = acquireVsCodeApi();
const player = new Player();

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

function playButton(): HTMLElement {
  const button = element("button", "play", "▶ Play");
  button.title = "Play this segment (F5)";
  button.addEventListener("click", () => host.postMessage("play"));
  return button;
}

function draw({ line, card, findings }: Content): HTMLElement[] {
  if (!card) {
    return [element("div", "empty", "Put the cursor on a line of a hypothesis.")];
  }
  const heading = row(`Line ${line}`, card.headline);
  heading[1]?.prepend(...(card.audio ? [playButton()] : []));
  return [
    ...heading,
    ...findings.flatMap(({ message, severity }) =>
      row("Finding", [{ text: message, style: "plain" }], false, severity),
    ),
    ...rows(card.lines),
    ...(card.tree ? tree(card.tree) : []),
    ...rows(card.afterTree),
  ];
}

window.addEventListener("message", ({ data }: MessageEvent<Content | { audio: Audio }>) => {
  if ("audio" in data) {
    player.toggle(data.audio);
    return;
  }
  player.follow(data.line);
  const image = data.card?.image ? [picture("the image that this line describes", data.card.image)] : [];
  document.querySelector("main")?.replaceChildren(...draw(data));
  document.querySelector("aside")?.replaceChildren(...image);
});
document.body.prepend(player.element);
host.postMessage("loaded");
