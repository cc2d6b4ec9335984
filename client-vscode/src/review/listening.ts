/** Plays the segment at the cursor: in its table, or else in the line panel. */

import { audioRequest } from "../protocol";
import { reasonOf } from "../view/plainText";
import type { Drafts } from "./drafts";
import type { LinePanel } from "./linePanel";

let presses = 0;

export async function playSegment(drafts: Drafts, panel: LinePanel): Promise<void> {
  const [view, client, press] = [drafts.view, drafts.connection.running, ++presses];
  if (!view || !client) {
    return;
  }
  await view.caughtUp();
  const at = client.code2ProtocolConverter.asTextDocumentPositionParams(view.document, view.selection.start);
  const audio = await client
    .sendRequest(audioRequest, at)
    .catch((error: unknown) => ({ problem: reasonOf(error) }));
  // A film's sound takes a while, and must not start after that of a later press.
  if (press === presses && view.play) {
    view.play(audio);
  } else if (press === presses) {
    await panel.play(audio);
  }
}
