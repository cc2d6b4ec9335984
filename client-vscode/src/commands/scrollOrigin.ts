/** Tells the user's scrolling of an editor from the scrolling that we cause, by where it goes. */

export interface Top {
  line: number;
  character: number;
}

export class ScrollOrigin {
  private ownScrolls = 0;
  private landing?: { first: number; last: number };

  constructor(private top?: Top) {}

  /** Runs `scroll`, our own scrolling to `line`, above which the editor may leave `padding` lines. */
  async during(line: number, padding: number, scroll: () => Thenable<unknown>): Promise<void> {
    this.landing = { first: line - padding - 1, last: line + 1 }; // a line can be cut by the edge
    this.ownScrolls += 1;
    try {
      await scroll();
    } finally {
      this.ownScrolls -= 1;
    }
  }

  /** Whether the user has scrolled the editor to this top. Call it for each, even if only the layout changed. */
  isUserScroll(top: Top): boolean {
    const [before = top, landing] = [this.top, this.landing];
    const moved = !this.top || top.line !== before.line || top.character !== before.character;
    this.top = top;
    // Smooth scrolling goes on after the editor has taken our request.
    const onItsWay =
      landing &&
      Math.min(before.line, landing.first) <= top.line &&
      top.line <= Math.max(before.line, landing.last);
    if (!moved || this.ownScrolls || onItsWay) {
      return false;
    }
    this.landing = undefined;
    return true;
  }
}
