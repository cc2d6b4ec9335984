/** Brings what is typed in the table into the file, in order. Typing that is refused is kept. */

import { reasonOf } from "../view/plainText";
import type { Typing, Unwritten } from "./messages";

export type Refusal = Pick<Unwritten, "refusal" | "conflict">;

export class TypingQueue {
  /** By row. Further typing there is tried together with it, since the next key often mends it. */
  readonly unwritten = new Map<number, Unwritten>();

  private last: Promise<unknown> = Promise.resolve();
  private waiting?: Typing; // at the end of the queue, and not yet begun

  constructor(
    private readonly write: (typing: Typing) => Promise<Refusal | undefined>,
    private readonly onUnwritten: (all: Unwritten[]) => void,
  ) {}

  /** Resolves once all that has been queued so far is done. */
  get drained(): Promise<unknown> {
    return this.last;
  }

  type(typing: Typing): void {
    if (this.waiting?.key === typing.key && this.waiting.typed === typing.seen) {
      this.waiting.typed = typing.typed;
      return;
    }
    const own = { ...typing };
    void this.run(() => this.attempt(own));
    this.waiting = own;
  }

  discard(key: number): void {
    void this.run(() => this.settle(key, undefined));
  }

  /** Runs an action after all that has been typed so far, and before whatever is typed next. */
  run<Result>(action: () => Result | PromiseLike<Result>): Promise<Result> {
    const done = this.last.then(action);
    [this.last, this.waiting] = [done.catch(() => undefined), undefined];
    return done;
  }

  private async attempt(typing: Typing): Promise<void> {
    if (this.waiting === typing) {
      this.waiting = undefined;
    }
    const whole = { ...typing, seen: this.unwritten.get(typing.key)?.seen ?? typing.seen };
    const refusal = await this.write(whole).catch((error: unknown) => ({
      refusal: reasonOf(error),
    }));
    this.settle(typing.key, refusal && { ...whole, ...refusal });
  }

  private settle(key: number, unwritten: Unwritten | undefined): void {
    if (unwritten) {
      this.unwritten.set(key, unwritten);
    }
    if (unwritten ?? this.unwritten.delete(key)) {
      this.onUnwritten([...this.unwritten.values()]);
    }
  }
}
