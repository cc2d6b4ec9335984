/** The drawing of a row, which the HTML report has too. */
declare module "*/html_report/assets/row.js" {
  type Text = import("../../table/messages").MarkedText;
  type Child = Node | string | false | null | undefined;

  export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    properties?: Partial<HTMLElementTagNameMap[Tag]>,
    ...children: (Child | Child[] | Child[][])[]
  ): HTMLElementTagNameMap[Tag];
  export function piecesOf(texts: (Text | null)[]): ((Text & { start: number }) | null)[][];
  export function drawText(text: Text, hits: RegExp | null): (Node | string)[];
  export function drawNote(note: import("../../table/messages").Note): HTMLElement;
  export function drawTree(text: Text & { tree: object }, open: boolean): HTMLElement;
  export function script(text: Text): { dir: string; lang: string };
  export function escaped(text: string): string;
}
