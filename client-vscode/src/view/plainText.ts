/** Keeps users' text from being read as markup by the parts of VS Code that take plain strings. */

/** Breaks up `[text](target)`, of which a notification makes a link, even to a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", "]\u200b(");
}

/** Breaks up `$(name)`, of which labels and titles make an icon. */
export function withoutIcons(text: string): string {
  return text.replaceAll("$(", "$\u200b(");
}

/** A message, or an error's, as a notification shows it. */
export function notice(cause: unknown): string {
  return `hypref: ${withoutLinks(reasonOf(cause))}`;
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
