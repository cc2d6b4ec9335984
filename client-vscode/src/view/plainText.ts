/** Keeps users' text from being read as markup by the parts of VS Code that take plain strings. */

/** A notification makes a link, even to a command, of `[text](target)`. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Labels and titles make an icon of `$(name)`. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
