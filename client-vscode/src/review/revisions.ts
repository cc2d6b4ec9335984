/** Asks which earlier version to set a draft against, and chooses it again after a restart. */

import path from "node:path";

import * as vscode from "vscode";

import type { Commit, Status } from "../protocol";
import { notice, reasonOf, withoutIcons } from "../view/plainText";
import type { Drafts } from "./drafts";
import { browseBeside, showError } from "../view/workbench";

const SET_SINCE = "hypref.setSince";

/** The argument of the server's command. Empty, it ends the review of changes. */
interface Since {
  revision?: string;
  file?: string;
  opened?: true;
}

interface VersionItem extends vscode.QuickPickItem {
  ask?: () => Promise<Since | undefined>;
}

/** Each draft's earlier version. It is the reviewer's choice and not the project's, so no file holds it. */
export class Revisions implements vscode.Disposable {
  private readonly restored = new Set<string>();
  private readonly listeners: { dispose(): unknown }[];

  constructor(
    private readonly drafts: Drafts,
    private readonly state: vscode.Memento,
  ) {
    this.listeners = [
      drafts.connection.onDidChangePhase(() => this.restored.clear()),
      drafts.connection.onStatus((status) => void this.restore(status)),
    ];
  }

  async choose(): Promise<void> {
    const draft = this.drafts.current;
    if (!draft) {
      return;
    }
    const title = `Review the changes to ${withoutIcons(path.basename(draft.fileName))} since`;
    const options = { title, placeHolder: "A commit, or another earlier version", matchOnDescription: true };
    const since = await (await vscode.window.showQuickPick(this.versions(draft, title), options))?.ask?.();
    try {
      if (since) {
        await this.set(String(draft.uri), since);
      }
    } catch (error) {
      showError(error);
    }
  }

  dispose(): void {
    vscode.Disposable.from(...this.listeners).dispose();
  }

  private async versions(draft: vscode.TextDocument, title: string): Promise<VersionItem[]> {
    const uri = String(draft.uri);
    const given = (since: Since) => () => Promise.resolve(since);
    const typed = async (): Promise<Since | undefined> => {
      const placeHolder = "A branch, a tag or a commit, such as main or HEAD~3";
      const revision = (await vscode.window.showInputBox({ title, placeHolder }))?.trim();
      return revision ? { revision } : undefined;
    };
    const browse = async (): Promise<Since | undefined> => {
      const file = await browseBeside(draft, { title });
      return file && { file: String(file) };
    };
    const others: VersionItem[] = [
      { label: "$(folder-opened) An earlier file…", ask: browse },
      { label: "$(history) This draft as it was opened", ask: given({ opened: true }) },
    ];
    if (this.drafts.tracker.status(uri)?.display?.changes) {
      others.push({ label: "$(close) Stop reviewing changes", ask: given({}) });
    }
    try {
      const commits = (await this.drafts.execute("hypref.listCommits", { uri })) as Commit[];
      return [
        ...others,
        { label: "$(git-branch) A branch, a tag or a revision…", ask: typed },
        { label: "Commits", kind: vscode.QuickPickItemKind.Separator },
        ...commits.map(({ id, subject, author, age }) => ({
          label: `$(git-commit) ${withoutIcons(subject)}`,
          description: withoutIcons(`${id.slice(0, 7)} · ${author} · ${age}`),
          ask: given({ revision: id }),
        })),
      ];
    } catch (error) {
      return [...others, { label: "$(info) No commits", detail: withoutIcons(reasonOf(error)) }];
    }
  }

  private async set(uri: string, since: Since): Promise<void> {
    this.restored.add(uri);
    const { commit } = (await this.drafts.execute(SET_SINCE, { uri, ...since })) as { commit: string | null };
    // A branch moves on, and the text as it was opened ends with the server.
    await this.state.update(`since ${uri}`, commit ? { revision: commit } : since.file ? since : undefined);
  }

  private async restore({ uri, display }: Status): Promise<void> {
    const since = this.state.get<Since>(`since ${uri}`);
    if (!since || !display || this.restored.has(uri)) {
      return;
    }
    try {
      await this.set(uri, since);
    } catch (error) {
      await this.state.update(`since ${uri}`, undefined);
      void vscode.window.showWarningMessage(`${notice(error)} Changes since then are no longer shown.`);
    }
  }
}
