/** The page's line to the extension, and what it shares with the report. */

import type { FromPage, Questions, ToPage } from "../../table/messages";

export * from "../../../../server/hypref_server/views/html_report/assets/row.js";

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const api = acquireVsCodeApi();
const waiting = new Map<number, (answer: ToPage & { type: "answer" }) => void>();
let asked = 0;

export function tell(message: FromPage): void {
  api.postMessage(message);
}

/** Asks the server. Its answer knows of all that has been typed so far. */
export function ask<Name extends keyof Questions>(
  question: Name,
  params: Questions[Name][0],
): Promise<Questions[Name][1]> {
  return new Promise((resolve, reject) => {
    waiting.set(++asked, ({ result, error }) =>
      error === undefined ? resolve(result as Questions[Name][1]) : reject(new Error(error)),
    );
    tell({ type: "ask", id: asked, question, params });
  });
}

export function listen(listener: (message: Exclude<ToPage, { type: "answer" }>) => void): void {
  window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
    if (data.type === "answer") {
      waiting.get(data.id)?.(data);
      waiting.delete(data.id);
    } else {
      listener(data);
    }
  });
}

/** Makes a task that never runs twice at once. A call while it runs has it run once more. */
export function oneAtATime(task: () => Promise<void>): () => void {
  let [running, due] = [false, false];
  const run = async (): Promise<void> => {
    running = true;
    try {
      while (due) {
        due = false;
        await task();
      }
    } finally {
      running = false;
    }
  };
  return () => {
    due = true;
    void (running || run());
  };
}
