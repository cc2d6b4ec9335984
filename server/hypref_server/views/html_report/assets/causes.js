// Why one system differs from another. A cause is a focus of the table, with a summary: {label, summary, lines}.
//
// `compare`'s causes are in the data for a few pairs: there are 600 pairs of 25 systems. For the others, the page
// works out the chief ones from the lines.

import { element } from "./row.js";
import { goToLines } from "./table.js";
import { countOf, signed, wholeWords, wordsOf } from "./words.js";

const MOST_WORDS = 10;
const SHOWN_CAUSES = 5;

// The groups of causes, each {key, title, causes}.
export function causesOf(data, system, baseline, metric) {
  const given = data.pairs[system][baseline].causes;
  const lines = data.segments.filter(({ outputs }) => outputs[system]?.figures && outputs[baseline]?.figures);
  const both = ({ outputs }) => [outputs[system], outputs[baseline]];
  const withLines = (cause) => ({ ...cause, lines: cause.rows.map((row) => data.segments[row]) });
  const [first, ...others] = given?.map((group) => ({ ...group, causes: group.causes.map(withLines) })) ?? [
    data.references.length ? lostAndWon(lines, both) : null,
    byFinding(lines, both),
    ...lostAndGained(lines, both),
  ];
  const groups = [first, byGroup(data, system, baseline, metric), ...others];
  for (const { key, causes } of groups.filter(Boolean)) {
    for (const cause of causes) {
      const quoted = [...cause.label.matchAll(/“\u2068?(.+?)\u2069?”/g)].map((match) => match[1]);
      Object.assign(cause, { key: `${key}: ${cause.label}`, hits: wholeWords(quoted) });
    }
  }
  return groups.filter((group) => group?.causes.length);
}

function lostAndWon(lines, both) {
  const cause = (label, sign, word) => {
    const amount = (line) => sign * (both(line)[0].edits - both(line)[1].edits);
    const own = lines.filter((line) => amount(line) > 0).sort((a, b) => amount(b) - amount(a));
    const edits = own.reduce((sum, line) => sum + amount(line), 0);
    return {
      label,
      summary: `${own.length} of ${lines.length}, with ${countOf(edits, `${word} edit`)}`,
      lines: own,
    };
  };
  const causes = [cause("Lines lost", 1, "more"), cause("Lines won", -1, "fewer")];
  return { key: "overall", title: "Overall", causes: causes.filter((each) => each.lines.length) };
}

function byFinding(lines, both) {
  const titles = new Set(
    lines.flatMap(both).flatMap(({ findings = [] }) => findings.map(({ title }) => title)),
  );
  const causes = [...titles].map((label) => {
    const has = (side) => (line) => Boolean(both(line)[side].findings?.some(({ title }) => title === label));
    const own = lines.filter(has(0)).sort((a, b) => has(1)(a) - has(1)(b)); // the new ones first
    const before = lines.filter(has(1)).length;
    return { label, summary: `${countOf(own.length, "line")}, baseline ${before}`, lines: own, before };
  });
  const change = (cause) => Math.abs(cause.lines.length - cause.before);
  return { key: "findings", title: "Findings", causes: causes.sort((a, b) => change(b) - change(a)) };
}

// The reference's words that one of the two has on lines where the other lacks them.
function lostAndGained(lines, both) {
  const words = new Map();
  for (const line of lines) {
    const [own, other] = both(line).map(({ text }) => wordsOf(text));
    for (const word of wordsOf(line.references.map(({ text }) => text).join(" "))) {
      if (own.has(word) === other.has(word)) continue;
      if (!words.has(word)) words.set(word, { lost: [], gained: [] });
      words.get(word)[own.has(word) ? "gained" : "lost"].push(line);
    }
  }
  const group = (way, otherWay) => {
    const leading = [...words]
      .map(([word, on]) => ({ word, on, weight: weightOf(on[way].length, on[otherWay].length) }))
      .filter(({ weight }) => weight > 0)
      .sort((a, b) => b.weight - a.weight);
    const causes = leading.slice(0, MOST_WORDS).map(({ word, on }) => ({
      label: `“\u2068${word}\u2069”`,
      summary: `${way} on ${countOf(on[way].length, "line")}, ${otherWay} on ${on[otherWay].length}`,
      lines: on[way],
    }));
    return { key: `${way}-words`, title: `Words ${way} most often`, causes };
  };
  return [group("lost", "gained"), group("gained", "lost")];
}

// The commonest words go both ways by chance, so a lead counts by its share, and only if it is clear.
function weightOf(lines, against) {
  const [lead, all] = [lines - against, lines + against];
  return !against || lead >= 2 * Math.sqrt(all) ? lead * (lead / all) ** 2 : 0;
}

function byGroup(data, system, baseline, metric) {
  const causes = data.groups.map(({ name, figures }) => {
    const [own, other] = [system, baseline].map((each) => figures[each][metric.column]);
    const change = own === null || other === null ? null : (own - other) * metric.scale;
    const score = own === null ? "–" : (own * metric.scale).toFixed(metric.digits) + metric.unit;
    const summary = `${metric.label} ${score}${change === null ? "" : ` (${signed(change, metric.digits)})`}`;
    const lines = data.segments.filter(({ group, outputs }) => group === name && outputs[system]);
    return { label: name, summary, lines, size: Math.abs(change) };
  });
  return { key: "groups", title: "By group", causes: causes.sort((a, b) => b.size - a.size) };
}

export function drawCauses({ key, title, causes }) {
  const shown = causes.length <= SHOWN_CAUSES + 2 ? causes.length : SHOWN_CAUSES;
  const list = (some) => element("ul", {}, some.map(drawCause));
  const rest = causes.slice(shown);
  const more =
    rest.length && element("details", {}, element("summary", {}, `${rest.length} more`), list(rest));
  const card = element(
    "div",
    { className: "card group" },
    element("h3", {}, title),
    list(causes.slice(0, shown)),
    more,
  );
  card.dataset.group = key;
  return card;
}

// The summary may count words, so the number of lines that a click shows stands beside it.
function drawCause({ key, label, summary, lines }) {
  const onclick = () => goToLines({ focus: key, show: "pair" });
  const title = lines.length ? `Show ${countOf(lines.length, "line")}` : "";
  const button = element(
    "button",
    { type: "button", disabled: !lines.length, title, onclick },
    element("span", { className: "label" }, label),
    element("span", { className: "summary" }, summary),
    element("span", { className: "count" }, lines.length && String(lines.length)),
  );
  return element("li", {}, button);
}
