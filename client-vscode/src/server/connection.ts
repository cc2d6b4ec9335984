/** Starts the server when it is first needed, and again when asked. */

import { mkdir } from "node:fs/promises";

import * as vscode from "vscode";
import {
  DidChangeConfigurationNotification,
  LanguageClient,
  RevealOutputChannelOn,
  State,
} from "vscode-languageclient/node";

import manifest from "../../package.json";
import { SELECTOR } from "../pairs/documents";
import {
  type ModelProblem,
  modelProblemNotification,
  reviewChangedNotification,
  type Status,
  statusNotification,
  unmodifiedNotification,
} from "../protocol";
import { type Launch, locateServer } from "./locate";
import { OwnServer } from "./ownServer";
import { type Machine, SetupError, withAbsolutePaths } from "./programs";
import { SelectedPython } from "./selectedPython";

const SERVER_SETTINGS = [
  "metrics",
  "tokenize",
  "lowercase",
  "normalize",
  "thresholds",
  "checks",
  "profile",
  "rater",
  "review.mode",
  "review.hide-others",
];
const RESTRICTED = manifest.capabilities.untrustedWorkspaces.restrictedConfigurations;

/** The language client, and the phase that its server is in. */
export class Connection implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("hypref", { log: true });
  phase: "idle" | "starting" | "running" | "failed" = "idle";
  /** The extension's own copy of the server, while that is the one in use. */
  own?: OwnServer;
  /** A hook that may change the server's inlay hints before VS Code sees them. */
  adjustHints?: (document: vscode.TextDocument, hints: vscode.InlayHint[]) => Promise<vscode.InlayHint[]>;

  private readonly phaseChanged = new vscode.EventEmitter<void>();
  private readonly statusArrived = new vscode.EventEmitter<Status>();
  private readonly reviewChanged = new vscode.EventEmitter<void>();
  private readonly modelFailed = new vscode.EventEmitter<ModelProblem>();
  readonly onModelProblem = this.modelFailed.event;
  readonly onReviewChanged = this.reviewChanged.event;
  readonly onDidChangePhase = this.phaseChanged.event;
  readonly onStatus = this.statusArrived.event;

  private client?: LanguageClient;
  private launched?: { launch: Launch; machine: Machine };
  private started?: Promise<void>;
  private readonly python = new SelectedPython(() => this.restartIfUsed());
  private readonly listeners = [
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.restartIfUsed()),
    vscode.workspace.onDidChangeConfiguration((event) => this.configurationChanged(event)),
  ];

  constructor(private readonly context: vscode.ExtensionContext) {}

  get running(): LanguageClient | undefined {
    return this.phase === "running" ? this.client : undefined;
  }

  /** Starts the server, once. After a failure, which the user has been told of, only `restart` tries again. */
  async start(): Promise<LanguageClient | undefined> {
    await (this.started ??= this.connect());
    return this.running;
  }

  /** How to run another command of the server's program, with the user's settings. Starts the server. */
  async command(name: string): Promise<{ launch: Launch; machine: Machine } | undefined> {
    if (!(await this.start()) || !this.launched) {
      return undefined;
    }
    const { launch, machine } = this.launched;
    const args = [...launch.args.slice(0, -1), name, ...asFlags(settingsSetByUser())]; // in place of `serve`
    return { launch: { ...launch, args }, machine };
  }

  async restart(): Promise<void> {
    const earlier = this.started;
    await (this.started = (async () => {
      await earlier;
      await this.stop();
      await this.connect();
    })());
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    this.enter("idle");
    await client?.dispose().catch((error: unknown) => this.log.warn(`Stopping the server: ${String(error)}`));
  }

  dispose(): void {
    vscode.Disposable.from(
      ...this.listeners,
      this.python,
      this.phaseChanged,
      this.statusArrived,
      this.reviewChanged,
      this.modelFailed,
    ).dispose();
  }

  private async connect(): Promise<void> {
    this.enter("starting");
    try {
      const machine = await this.machine();
      const launch = await this.findOrInstall(machine);
      this.log.info(`Starting ${[launch.command, ...launch.args].join(" ")}`);
      this.launched = { launch, machine };
      await (this.client = this.createClient(launch, machine)).start();
    } catch (error) {
      this.enter("failed");
      void this.offerRetry(error);
    }
  }

  private async machine(): Promise<Machine> {
    const home = this.context.globalStorageUri.fsPath;
    await mkdir(home, { recursive: true });
    const folders = vscode.workspace.isTrusted ? [] : (vscode.workspace.workspaceFolders ?? []);
    const untrusted = folders.map((folder) => folder.uri.fsPath);
    const own = vscode.workspace.isTrusted ? vscode.workspace.workspaceFolders?.[0]?.uri.fsPath : undefined;
    return {
      env: withAbsolutePaths(process.env, own),
      home,
      untrusted,
      log: (message) => this.log.info(message),
    };
  }

  private async findOrInstall(machine: Machine): Promise<Launch> {
    const written = setByUser("server.path");
    const setting = typeof written === "string" ? written.trim() : "";
    const workspaceFolder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    const selectedPython = await this.python.find().catch((error: unknown) => {
      this.log.warn(`Asking the Python extension for its interpreter: ${String(error)}`);
      return undefined;
    });
    const located = await locateServer(machine, { setting, workspaceFolder, selectedPython });
    if (located) {
      this.own = undefined;
      return located;
    }
    this.own = new OwnServer(machine, this.context.asAbsolutePath("bundled"), selectedPython);
    return this.own.launch();
  }

  private createClient(launch: Launch, machine: Machine): LanguageClient {
    const client: LanguageClient = new LanguageClient(
      "hypref",
      { ...launch, options: { cwd: machine.home, env: machine.env } },
      {
        documentSelector: SELECTOR,
        initializationOptions: () => ({
          html: true,
          display: true,
          prompts: true,
          trusted: vscode.workspace.isTrusted,
          blind: this.context.workspaceState.get("blind", false),
          settings: settingsSetByUser(),
        }),
        markdown: { supportHtml: true },
        middleware: {
          // VS Code's copy of a file may be older than the file, or decoded wrongly.
          didOpen: async (document, next) => {
            await next(document);
            if (!document.isDirty) {
              const { uri, version } = document;
              await client.sendNotification(unmodifiedNotification, { uri: String(uri), version });
            }
          },
          provideInlayHints: async (document, range, token, next) => {
            const hints = await next(document, range, token);
            return hints && this.adjustHints ? this.adjustHints(document, hints) : hints;
          },
        },
        outputChannel: this.log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
      },
    );
    client.onNotification(statusNotification, (status) => this.statusArrived.fire(status));
    client.onNotification(reviewChangedNotification, () => this.reviewChanged.fire());
    client.onNotification(modelProblemNotification, (problem) => this.modelFailed.fire(problem));
    client.onDidChangeState(({ newState }) => {
      if (client === this.client) {
        this.enter(
          newState === State.Running ? "running" : newState === State.Starting ? "starting" : "failed",
        );
      }
    });
    return client;
  }

  private async offerRetry(error: unknown): Promise<void> {
    this.log.error(String(error));
    const reason =
      error instanceof SetupError
        ? error.message
        : `The server did not start (${String(error)}). The log has its last words; mend what they name, and retry.`;
    const choice = await vscode.window.showErrorMessage(`hypref: ${reason}`, "Retry", "Show Log");
    if (choice === "Retry") {
      await this.restart();
    } else if (choice) {
      this.log.show();
    }
  }

  private configurationChanged(event: vscode.ConfigurationChangeEvent): void {
    if (
      ["hypref.server.path", "python.defaultInterpreterPath"].some((key) => event.affectsConfiguration(key))
    ) {
      this.restartIfUsed();
    } else if (event.affectsConfiguration("hypref")) {
      const settings = { hypref: settingsSetByUser() };
      void this.running?.sendNotification(DidChangeConfigurationNotification.type, { settings });
    }
  }

  private restartIfUsed(): void {
    if (this.started) {
      void this.restart();
    }
  }

  private enter(phase: Connection["phase"]): void {
    this.phase = phase;
    this.phaseChanged.fire();
  }
}

/** The settings to send to the server. Defaults are left out: they would override `hypref.toml`. */
function settingsSetByUser(): Record<string, unknown> {
  const values = SERVER_SETTINGS.map((key) => [key, setByUser(key)] as const);
  return Object.fromEntries(values.filter(([, value]) => value !== undefined && value !== ""));
}

/** Settings as `--set` flags. JSON's strings, numbers and lists are TOML's too. */
function asFlags(settings: object, prefix = ""): string[] {
  return Object.entries(settings).flatMap(([key, value]: [string, unknown]) =>
    typeof value === "object" && !Array.isArray(value)
      ? asFlags(value ?? {}, `${prefix}${key}.`)
      : ["--set", `${prefix}${key}=${JSON.stringify(value)}`],
  );
}

/** A setting's value if the user has set it, in a place that is trusted to. */
function setByUser(key: string): unknown {
  const configuration = vscode.workspace.getConfiguration("hypref");
  const { globalValue, workspaceValue } = configuration.inspect(key) ?? {};
  // VS Code restricts a setting by its full name, which a folder can avoid: `"hypref": { "metrics": … }`.
  if (!vscode.workspace.isTrusted && RESTRICTED.includes(`hypref.${key}`)) {
    return globalValue;
  }
  return (workspaceValue ?? globalValue) === undefined ? undefined : configuration.get(key);
}
