/** A draft on screen and the user's place in it, as the review's commands see a text editor or a table. */

import * as vscode from "vscode";

import type { Audio, Step } from "../protocol";
import { trimmed, wordAt } from "./words";

const CONTEXT_CHARACTERS = 400; // the line above is shown too, unless it would fill the screen

export interface DraftView {
  readonly document: vscode.TextDocument;
  readonly isActive: boolean;
  /** In the draft's file. It is current once `caughtUp` has resolved. */
  readonly selection: vscode.Selection;
  /** Resolves once the document and `selection` have all that the user has typed and clicked. */
  caughtUp(): Promise<unknown>;
  marking(): Promise<Marking | undefined>;
  /** Selects a range, scrolls to it, and takes the focus. */
  reveal(range: vscode.Range): void;
  /** The next segment to review, while the view has an order of its own. */
  nextUnreviewed?(backwards: boolean): Promise<Step | null> | undefined;
  /** Plays a segment, if the view has a player of its own. */
  play?(audio: Audio): void;
}

/** A range, with its text as the user sees it. */
export interface Excerpt {
  range: vscode.Range;
  text: string;
}

/** What an annotation could mark, in the draft or in its source. */
export interface Marking {
  document: vscode.TextDocument;
  version: number;
  selected: Excerpt;
  word: Excerpt;
  whole: Excerpt;
  /** Leaves just a cursor, unless the user has gone on, so that a key cannot wipe the marked text. */
  deselect(): void;
}

const views = new WeakMap<vscode.TextEditor, TextView>();

export class TextView implements DraftView {
  /** Always the same one for an editor. */
  static of(editor: vscode.TextEditor): TextView {
    const view = views.get(editor) ?? new TextView(editor);
    views.set(editor, view);
    return view;
  }

  private constructor(private readonly editor: vscode.TextEditor) {}

  get document(): vscode.TextDocument {
    return this.editor.document;
  }

  get isActive(): boolean {
    return this.editor === vscode.window.activeTextEditor;
  }

  get selection(): vscode.Selection {
    return this.editor.selection;
  }

  caughtUp(): Promise<void> {
    return Promise.resolve();
  }

  marking(): Promise<Marking> {
    const { document, selection, editor } = this;
    const line = document.lineAt(selection.start);
    const excerpt = (range: vscode.Range): Excerpt => ({ range, text: document.getText(range) });
    const [start, end] = trimmed(document.getText(selection), document.offsetAt(selection.start));
    const [first, last] = wordAt(line.text, selection.start.character);
    return Promise.resolve({
      document,
      version: document.version,
      selected: excerpt(new vscode.Range(document.positionAt(start), document.positionAt(end))),
      word: excerpt(new vscode.Range(line.lineNumber, first, line.lineNumber, last)),
      whole: excerpt(line.range),
      deselect: () => {
        if (editor.selection.isEqual(selection)) {
          editor.selection = new vscode.Selection(selection.active, selection.active);
        }
      },
    });
  }

  reveal(range: vscode.Range): void {
    const { editor } = this;
    if (!this.isActive) {
      void vscode.window.showTextDocument(editor.document, editor.viewColumn);
    }
    editor.selection = new vscode.Selection(range.start, range.end);
    // Hints arrive later and make lines wrap. Only a line near the top is sure to stay on screen.
    const shown = editor.visibleRanges[0] ?? range;
    const middle = (shown.start.line + shown.end.line) / 2;
    if (range.start.isBefore(shown.start) || range.start.line > middle) {
      const above = editor.document.lineAt(Math.max(0, range.start.line - 1));
      const top = above.text.length < CONTEXT_CHARACTERS ? above.range : range;
      editor.revealRange(top, vscode.TextEditorRevealType.AtTop);
    }
  }
}
