/** Tells the user's scrolling of an editor from the scrolling that we cause, by where it goes. */

export interface Top {
  line: number;
  character: number;
}

export class Echoes {
  private orders = 0;
  private landing?: { first: number; last: number };

  constructor(private top?: Top) {}

  /** `scroll` ends once the editor has obeyed. It may leave `padding` lines above the one asked for. */
  async during(line: number, padding: number, scroll: () => Thenable<unknown>): Promise<void> {
    this.landing = { first: line - padding - 1, last: line + 1 }; // a line can be cut by the edge
    this.orders += 1;
    try {
      await scroll();
    } finally {
      this.orders -= 1;
    }
  }

  /** Takes each new top of the editor. It stays the same when only the layout has changed. */
  isUsers(top: Top): boolean {
    const [before = top, landing] = [this.top, this.landing];
    const moved = !this.top || top.line !== before.line || top.character !== before.character;
    this.top = top;
    // Smooth scrolling goes on after the order has been taken.
    const onItsWay =
      landing &&
      Math.min(before.line, landing.first) <= top.line &&
      top.line <= Math.max(before.line, landing.last);
    if (!moved || this.orders || onItsWay) {
      return false;
    }
    this.landing = undefined;
    return true;
  }
}
