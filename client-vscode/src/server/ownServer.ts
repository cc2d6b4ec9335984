/** The extension's own copy of the server, set up with progress that the user can cancel. */

import * as vscode from "vscode";

import { ensureServer, findWheel, installServer, torchBuildFor } from "./install";
import type { Launch } from "./locate";
import { type Machine, SetupError } from "./programs";

export class Cancelled extends SetupError {}

export class OwnServer {
  constructor(
    private readonly machine: Machine,
    private readonly bundled: string,
    private readonly selectedPython?: string,
  ) {}

  async launch(): Promise<Launch> {
    return ensureServer(this.machine, await findWheel(this.bundled), (models) => this.install(models));
  }

  async modelsDownload(): Promise<string> {
    return (await torchBuildFor(this.machine)).download;
  }

  async install(withModels: boolean): Promise<Launch> {
    const { machine, selectedPython } = this;
    const wheel = await findWheel(this.bundled);
    const models = withModels ? await torchBuildFor(machine) : undefined;
    const title = models ? "Setting up hypref for models" : "Setting up hypref";
    const options = { location: vscode.ProgressLocation.Notification, title, cancellable: true };
    return vscode.window.withProgress(options, (progress, cancellation) => {
      const aborter = new AbortController();
      cancellation.onCancellationRequested(() => aborter.abort(new Cancelled("The set-up was cancelled.")));
      const report = (message: string): void => progress.report({ message });
      return installServer(machine, { wheel, models, selectedPython, report, signal: aborter.signal });
    });
  }
}
