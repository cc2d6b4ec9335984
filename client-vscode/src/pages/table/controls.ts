/** Above the rows: the filters, the columns' headings that sort, and what the user must be told. */

import type { Arrangement, Choices, Heading, PageCommand, Unwritten } from "../../table/messages";
import { reasonOf } from "../../view/plainText";
import { ask, element, oneAtATime, tell } from "./host";

const TYPING_MILLISECONDS = 200;
const BROWSE = "\n"; // no key or file has this name
const LISTS = { finding: "All findings", state: "All states", by: "No groups", group: "All groups" };
const FILE_ORDER = {
  sort: "",
  descending: false,
  text: "",
  finding: "",
  state: "",
  group: "",
  changed: false,
};

export class Controls {
  arrangement: Arrangement = { ...FILE_ORDER, by: "" };

  readonly search = element("input", {
    type: "search",
    placeholder: "Filter by text",
    ariaLabel: "Filter by text",
  });
  readonly explains = element("input", { type: "checkbox", checked: true });
  readonly count = element("output");
  readonly remark = element("output");
  readonly again = button("Update", () => this.arrange({}));
  readonly headings = element("div", { className: "piece", role: "row", ariaRowIndex: "1" });
  readonly notices = element("div", { className: "notices", role: "status" });
  readonly refusals = element("div", { className: "notices", role: "alert" });
  readonly bar: HTMLElement;

  private readonly lists = Object.entries(LISTS).map(([name, all]) =>
    element(
      "select",
      { name, ariaLabel: `Filter by ${name === "by" ? "the groups of" : name}` },
      new Option(all, ""),
    ),
  );
  private readonly since = button("", () =>
    this.heading?.since ? this.arrange({ changed: !this.arrangement.changed }) : command("since"),
  );
  private heading?: Heading;
  private hidden: string[] = [];
  private choicesAreStale = true;
  private readonly fetchChoices = oneAtATime(async () => {
    if (this.choicesAreStale) {
      this.choicesAreStale = false;
      const choices = await ask("Filters", { by: this.arrangement.by }).catch((error: unknown) => {
        this.count.value = reasonOf(error);
      });
      this.choicesAreStale ||= !choices;
      this.lists.forEach((list) => choices && this.fill(list, choices));
    }
  });

  constructor(private readonly onArrange: () => void) {
    this.again.title = "Sort and filter again. Rows keep their places while you correct them.";
    this.bar = element(
      "div",
      { className: "bar", role: "toolbar", ariaLabel: "Filters and columns" },
      [this.search, ...this.lists, this.since, this.count, this.again, this.remark],
      element("label", {}, this.explains, "Explain"),
      button("Columns…", () => command("columns")),
    );
    let timer: number | undefined;
    this.search.addEventListener("input", () => {
      clearTimeout(timer);
      timer = window.setTimeout(() => this.arrange({ text: this.search.value }), TYPING_MILLISECONDS);
    });
    for (const list of this.lists) {
      list.onchange = () =>
        list.value === BROWSE
          ? command("labels")
          : this.arrange({ [list.name]: list.value, ...(list.name === "by" ? { group: "" } : {}) });
    }
    // Counting takes a pass over the file, so it waits until the filters are about to be used.
    this.bar.addEventListener("pointerenter", this.fetchChoices);
    this.bar.addEventListener("focusin", this.fetchChoices);
    this.draw();
  }

  get isArranged(): boolean {
    return Object.entries(FILE_ORDER).some(
      ([name, usual]) => this.arrangement[name as keyof Arrangement] !== usual,
    );
  }

  arrange(change: Partial<Arrangement>): void {
    this.arrangement = { ...this.arrangement, ...change };
    if ("by" in change) {
      this.resultsChanged();
      this.fetchChoices();
    }
    this.draw();
    this.onArrange();
  }

  resultsChanged(): void {
    this.choicesAreStale = true;
    this.again.hidden = !this.isArranged;
  }

  setHeading(heading: Heading, hidden: string[]): void {
    [this.heading, this.hidden] = [heading, hidden];
    if (!heading.scores.some(({ name }) => name === this.arrangement.sort) && this.arrangement.sort) {
      Object.assign(this.arrangement, { sort: "", descending: false });
    }
    this.draw();
    this.say(heading.notices);
  }

  /** Shows what is wrong with the pair. The same words are not drawn again, or they would be read out again. */
  say(notices: string[], action?: HTMLElement): void {
    if (this.notices.dataset.said !== String(notices)) {
      this.notices.dataset.said = String(notices);
      this.notices.replaceChildren(...notices.map((notice) => element("p", {}, notice, " ", action)));
    }
  }

  showUnwritten(all: Unwritten[], settle: (unwritten: Unwritten, keep: boolean) => void): void {
    const drawn = all.map((each) =>
      element(
        "p",
        { className: "refusal" },
        element("b", {}, "Not in the file: "),
        `${each.refusal} `,
        each.conflict && button("Keep Mine", () => settle(each, true)),
        button("Discard", () => settle(each, false)),
        element("bdi", {}, each.typed),
      ),
    );
    this.refusals.replaceChildren(...drawn);
  }

  private fill(list: HTMLSelectElement, choices: Choices): void {
    const name = list.name as keyof Choices;
    const chosen = this.arrangement[name];
    const options = choices[name].map(
      ([value, label, count]) =>
        new Option(count ? `${label} (${count.toLocaleString()})` : `By ${label}`, value),
    );
    const lost = chosen && !options.some(({ value }) => value === chosen) ? [new Option(chosen, chosen)] : [];
    const browse = name === "by" ? [new Option("By a file of labels…", BROWSE)] : [];
    list.replaceChildren(new Option(LISTS[name], ""), ...options, ...lost, ...browse);
    list.value = chosen;
  }

  private draw(): void {
    const { heading, arrangement } = this;
    for (const list of this.lists) {
      list.value = arrangement[list.name as keyof Choices];
      list.hidden = list.name === "group" && !arrangement.by;
    }
    this.again.hidden = true;
    this.since.textContent = heading?.since ? `Changed since ${heading.since}` : "Changed since…";
    this.since.ariaPressed = heading?.since ? String(arrangement.changed) : null;
    const texts = (heading?.texts ?? []).filter(({ label }) => !this.hidden.includes(label));
    const scores = heading?.scores ?? [];
    const focused = [...this.headings.querySelectorAll("button")].findIndex(
      (each) => each === document.activeElement,
    );
    this.headings.replaceChildren(
      this.sorter("", "#", false),
      ...texts.map(({ label }) =>
        element("div", { className: "cell", role: "columnheader", title: label }, label),
      ),
      ...scores.map(({ name, label, higherIsBetter }) => this.sorter(name, label, !higherIsBetter)),
    );
    this.headings.querySelectorAll("button")[focused]?.focus();
    document.body.style.setProperty("--texts", `repeat(${texts.length || 1}, minmax(0, 1fr))`);
    document.body.style.setProperty("--figures", "var(--figure) ".repeat(scores.length) || " ");
  }

  /** A heading whose first click puts the worst rows first. */
  private sorter(name: string, label: string, worstAreHighest: boolean): HTMLElement {
    const { sort, descending } = this.arrangement;
    const sorts = button(label, () =>
      this.arrange({ sort: name, descending: sort === name ? !descending : worstAreHighest }),
    );
    sorts.title = `Sort by ${name ? label : "place in the file"}`;
    const ariaSort = sort === name ? (descending ? "descending" : "ascending") : null;
    return element("div", { className: name ? "figure" : "state", role: "columnheader", ariaSort }, sorts);
  }
}

export function command(name: PageCommand): void {
  tell({ type: "command", name });
}

export function button(label: string, onclick: () => void): HTMLButtonElement {
  return element("button", { type: "button", onclick }, label);
}
