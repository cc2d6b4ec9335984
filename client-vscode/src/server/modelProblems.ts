/** Tells the user of a model that cannot run, with the step that would mend it. */

import * as vscode from "vscode";
import { ExecuteCommandRequest } from "vscode-languageclient/node";

import { type ModelProblem, RETRY_MODELS } from "../protocol";
import { notice, reasonOf } from "../view/plainText";
import type { Connection } from "./connection";
import { Cancelled, type OwnServer } from "./ownServer";

const INSTALL_COMMAND = /Install it with: (.+)/;

export function showModelProblems(connection: Connection): vscode.Disposable {
  let installing: Promise<void> | undefined; // one download, however often it is offered
  const offer = async (own: OwnServer): Promise<void> => {
    if (!installing && (await wantsExtra(own))) {
      installing ??= addExtra(connection, own).finally(() => (installing = undefined));
    }
  };
  return connection.onModelProblem((problem) => {
    connection.log.warn(problem.message);
    if (!problem.missingExtra) {
      void offerRetry(connection, problem);
    } else if (connection.own) {
      void offer(connection.own);
    } else {
      void offerCommand(connection, problem);
    }
  });
}

async function offerRetry(connection: Connection, { message }: ModelProblem): Promise<void> {
  if (await wantsAnotherTry(connection, message)) {
    await connection.running?.sendRequest(ExecuteCommandRequest.type, {
      command: RETRY_MODELS,
      arguments: [{}],
    });
  }
}

async function wantsExtra(own: OwnServer): Promise<boolean> {
  const offer =
    "hypref: Metrics that run a model need torch and transformers. " +
    `Add them to the extension's own environment? The download is ${await own.modelsDownload()}.`;
  // As an error, because only those stay on screen until they are answered.
  return (await vscode.window.showErrorMessage(offer, "Install", "Not Now")) === "Install";
}

async function addExtra(connection: Connection, own: OwnServer): Promise<void> {
  let wanted = true;
  while (wanted) {
    try {
      await own.install(true);
      await connection.restart();
      return;
    } catch (error) {
      const reason = reasonOf(error);
      wanted = !(error instanceof Cancelled) && (await wantsAnotherTry(connection, reason));
    }
  }
}

/** Offers the command that installs the extra. The environment is the user's, so running it is left to them. */
async function offerCommand(connection: Connection, { message }: ModelProblem): Promise<void> {
  if (await vscode.window.showWarningMessage(notice(message), "Copy Command")) {
    await vscode.env.clipboard.writeText(INSTALL_COMMAND.exec(message)?.[1] ?? message);
    const next = "hypref: Copied. Run it in a terminal, and then restart the server.";
    if (await vscode.window.showInformationMessage(next, "Restart Server")) {
      await connection.restart();
    }
  }
}

async function wantsAnotherTry(connection: Connection, message: string): Promise<boolean> {
  const choice = await vscode.window.showErrorMessage(notice(message), "Try Again", "Show Log");
  if (choice === "Show Log") {
    connection.log.show();
  }
  return choice === "Try Again";
}
