/** Outlines the text of open annotations. Their squiggle alone looks like that of any other finding. */

import * as vscode from "vscode";

export function outlineAnnotations(): vscode.Disposable {
  const outline = vscode.window.createTextEditorDecorationType({
    border: "1px solid",
    borderColor: new vscode.ThemeColor("charts.purple"),
    borderRadius: "3px",
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
  const draw = (): void => {
    for (const editor of vscode.window.visibleTextEditors) {
      const ranges = vscode.languages
        .getDiagnostics(editor.document.uri)
        .filter(({ source, code }) => source === "hypref" && code === "annotation")
        .filter(({ severity }) => severity !== vscode.DiagnosticSeverity.Hint)
        .map(({ range }) => range);
      editor.setDecorations(outline, ranges);
    }
  };
  return vscode.Disposable.from(
    outline,
    vscode.languages.onDidChangeDiagnostics(draw),
    vscode.window.onDidChangeVisibleTextEditors(draw),
  );
}
