/** The review's keys. Each acts at once on what is under the cursor, or not at all. */

import type * as vscode from "vscode";

import type { DraftView } from "./draftView";

// After this long, a user who has pressed again is no longer typing ahead, but wondering why nothing moves.
const TYPE_AHEAD_MILLISECONDS = 1000;

export interface Cursor {
  view: DraftView;
  version: number;
  position: vscode.Position;
}

/** What a key does. It returns where it has moved the cursor to, if it has, and must not wait for the user. */
export type KeyAction = (cursor: Cursor) => Promise<Cursor | undefined>;

interface Burst {
  cursor: Cursor; // of the action that is running
  started: number; // when that action began
  presses: { action: KeyAction; time: number }[];
}

/**
 * A queue of key presses. Quick ones outrun the cursor, so each goes on from where the one before it ends. They
 * are dropped if that one fails or is slow, or if the user does anything else meanwhile.
 */
export class KeyQueue {
  private burst?: Burst;

  async press(cursor: Cursor, action: KeyAction): Promise<void> {
    const press = { action, time: Date.now() };
    if (this.burst && isRecent(this.burst.started) && isSameCursor(this.burst.cursor, cursor)) {
      this.burst.presses.push(press);
      return;
    }
    const burst = (this.burst = { cursor, started: press.time, presses: [press] });
    try {
      for (const next of burst.presses) {
        const moved = this.burst === burst && isRecent(next.time) && (await next.action(burst.cursor));
        if (!moved) {
          return;
        }
        [burst.cursor, burst.started] = [moved, Date.now()];
      }
    } finally {
      if (this.burst === burst) {
        this.burst = undefined;
      }
    }
  }
}

export function cursorIn(view: DraftView): Cursor {
  return { view, version: view.document.version, position: view.selection.active };
}

export function isSameCursor(one: Cursor, other: Cursor): boolean {
  return one.view === other.view && one.version === other.version && one.position.isEqual(other.position);
}

function isRecent(time: number): boolean {
  return Date.now() - time < TYPE_AHEAD_MILLISECONDS;
}
