/** Peers, and the switch for likely errors. The server writes both to the settings file. */

import * as vscode from "vscode";

import type { Drafts } from "./drafts";

const OWN_SHARE = "likelyShare";

export async function takePeers(drafts: Drafts): Promise<void> {
  if (!drafts.current) {
    return;
  }
  const uri = String(drafts.current.uri);
  const earlier = drafts.tracker.pairing(drafts.current)?.partners.some(({ role }) => role === "peer");
  const taken = await drafts.ask<{ peers: string[] }>("hypref.setPeers", { uri });
  await drafts.tracker.refreshAll();
  if (taken) {
    const outputs =
      taken.peers.length === 1 ? "1 other output is a peer" : `${taken.peers.length} other outputs are peers`;
    const message = `hypref: ${outputs} of this file now. The choice is saved in hypref.toml.`;
    // Dropping them would not bring back an earlier choice.
    void vscode.window
      .showInformationMessage(message, earlier ? "Drop Peers" : "Undo")
      .then((undo) => undo && dropPeers(drafts, uri));
  }
}

export async function dropPeers(drafts: Drafts, uri = drafts.current?.uri.toString()): Promise<void> {
  if (uri) {
    await drafts.run("hypref.setPeers", { uri, peers: [] });
    await drafts.tracker.refreshAll();
  }
}

/** Switches likely errors on or off. Off overwrites their share, so the user's own is remembered for on. */
export async function setLikelyErrors(drafts: Drafts, memory: vscode.Memento, on: boolean): Promise<void> {
  if (drafts.current) {
    const key = `${OWN_SHARE} ${String(vscode.Uri.joinPath(drafts.current.uri, ".."))}`;
    const choice = { uri: String(drafts.current.uri), share: on ? memory.get<number>(key) : 0 };
    const answer = await drafts.ask<{ previous: number }>("hypref.setLikelyErrors", choice);
    if (answer?.previous) {
      await memory.update(key, answer.previous);
    }
  }
}
