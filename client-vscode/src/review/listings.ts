/**
 * The levels of the review view that are on show. They are fetched again behind the view's back, and it is
 * redrawn only if they differ: a model's results trickle in for minutes, and each redraw flickers and can
 * swallow a click.
 */

import type { Listing } from "../protocol";

const PAUSE_MILLISECONDS = 250;
// After the view has asked for a level. A redraw makes it start again, so a stream of them would freeze it.
const REST_MILLISECONDS = 1000;

interface Entry {
  node: string[];
  listing: Listing | null;
  revision: number;
}

export class ListingCache {
  private shown = new Map<string, Entry>();
  private ready = new Map<string, Entry>();
  private revision = 0;
  private restUntil = 0;
  private timer?: NodeJS.Timeout;
  private checking?: object;

  constructor(
    private readonly fetch: (node: string[]) => Promise<Listing | null>,
    private readonly redraw: () => void,
  ) {}

  async get(node: string[]): Promise<Listing | null> {
    const [key, shown] = [JSON.stringify(node), this.shown];
    const entry = this.ready.get(key) ?? (await this.entry(node));
    shown.set(key, entry);
    this.restUntil = Date.now() + REST_MILLISECONDS;
    clearTimeout(this.timer);
    this.timer = undefined;
    this.checkSoon();
    return entry.listing;
  }

  /** Fetches the levels on show again soon, since any row may have changed. */
  invalidate(): void {
    this.revision += 1;
    this.checkSoon();
  }

  /** Drops all that has been fetched, and redraws the view. */
  reset(): void {
    this.checking = undefined;
    this.show([]);
  }

  dispose(): void {
    clearTimeout(this.timer);
  }

  private async entry(node: string[]): Promise<Entry> {
    const revision = this.revision;
    return { node, revision, listing: await this.fetch(node) };
  }

  private checkSoon(): void {
    if (!this.checking && [...this.shown.values()].some(({ revision }) => revision !== this.revision)) {
      const pause = Math.max(PAUSE_MILLISECONDS, this.restUntil - Date.now());
      this.timer ??= setTimeout(() => void this.check(), pause);
    }
  }

  private async check(): Promise<void> {
    this.timer = undefined;
    const [earlier, check] = [[...this.shown.values()], (this.checking = {})];
    const entries = await Promise.all(earlier.map(({ node }) => this.entry(node))).catch(() => undefined);
    if (this.checking !== check) {
      return;
    }
    this.checking = undefined;
    const rows = (all: Entry[]): string => JSON.stringify(all.map(({ listing }) => listing));
    if (entries && rows(entries) !== rows(earlier)) {
      this.show(entries);
    } else if (entries) {
      this.shown = new Map([...this.shown, ...byNode(entries)]);
      this.checkSoon();
    }
  }

  /** Redraws the view, which then asks for those of `entries` that are still unfolded. */
  private show(entries: Entry[]): void {
    [this.shown, this.ready] = [new Map<string, Entry>(), byNode(entries)];
    this.redraw();
  }
}

function byNode(entries: Entry[]): Map<string, Entry> {
  return new Map(entries.map((entry) => [JSON.stringify(entry.node), entry]));
}
