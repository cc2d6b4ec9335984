// The two tables of lines: one system beside its baseline, and all outputs together. lines.py makes the data.

import { kinds } from "./table.js";
import { signed, wordSpans, wordsOf } from "./words.js";

export const figureOf = (output, metric) => output?.figures?.[metric.column] ?? null;
const writeFigure = (metric) => (figure) => figure.toFixed(metric.digits) + metric.unit;
const captionOf = (line) => [line.id, line.group];
const byTitle = (notes) => kinds("Any finding", notes, (note) => [note.title]);
const byKind = (notes) => kinds("Any annotation", notes, (note) => note.kinds);
const byGroupName = ["Group: all lines", (line) => (line.group ? [line.group] : [])];

// The source and the references. What `output` lacks is marked in the one that is closest to it.
function givenTexts(data, line, output = {}) {
  const references = (output.references ?? line.references).map((text, n) => ({
    ...text,
    label: data.references[n],
    kind: n === (output.closest ?? n) ? "reference" : "aside",
    language: data.language,
    marks: n === output.closest ? { wanted: output.wanted } : {},
  }));
  return [line.source && { ...line.source, label: "Source", kind: "aside" }, ...references];
}

// `baseline` is null where there is one system, or the same has been chosen twice.
export function pairTable(data, system, baseline) {
  const own = (line) => line.outputs[system];
  const other = (line) => line.outputs[baseline];
  const hasEdits = data.references.length > 0;
  const loss = (line) =>
    hasEdits && own(line).figures && other(line)?.figures ? own(line).edits - other(line).edits : null;
  const textOf = ({ text, rightToLeft, cuts, own }) => ({
    text,
    rightToLeft,
    cuts,
    language: data.language,
    marks: { own },
  });
  const label = (index) => (data.systems.length > 1 ? data.systems[index].name : "Output");
  const state = ({ reviewed, changed }) =>
    reviewed ? "Reviewed" : changed ? "Changed since review" : "Not reviewed";
  const columns = [
    ...data.metrics.map((metric) => ({
      label: metric.label,
      title: metric.meaning,
      value: (line) => figureOf(own(line), metric),
      write: writeFigure(metric),
      worstFirst: metric.higherIsBetter ? 1 : -1,
    })),
    hasEdits && {
      label: "Edits",
      title: "The words to substitute, delete or insert",
      value: (line) => own(line).edits ?? null,
      write: String,
      worstFirst: -1,
    },
    hasEdits &&
      baseline !== null && {
        label: "±Edits vs baseline",
        value: loss,
        write: (edits) => signed(edits),
        tone: (edits) => ["better", "", "worse"][Math.sign(edits) + 1],
        worstFirst: -1,
      },
  ];
  return {
    lines: data.segments.filter(own).sort((a, b) => own(a).line - own(b).line),
    size: 50,
    number: (line) => own(line).line,
    caption: captionOf,
    badges: (line) =>
      own(line).reviewed || own(line).changed ? [[own(line).changed ? "✎" : "✓", state(own(line))]] : [],
    row: (line) => {
      const { annotations = [], findings = [], tree } = own(line);
      return [
        ...givenTexts(data, line, own(line)),
        other(line) && { ...textOf(other(line)), label: label(baseline), kind: "aside" },
        {
          ...textOf(own(line)),
          label: label(system),
          kind: "output",
          notes: [...annotations, ...findings],
          tree,
        },
      ];
    },
    columns: columns.filter(Boolean),
    filters: {
      group: byGroupName,
      finding: ["Findings: all lines", (line) => byTitle(own(line).findings)],
      annotation: [
        "Review: all lines",
        (line) =>
          data.systems[system].hasReview ? [...byKind(own(line).annotations), state(own(line))] : [],
      ],
      outcome: [
        "Won, tied and lost",
        (line) => (loss(line) === null ? [] : [["Won", "Tied", "Lost"][Math.sign(loss(line)) + 1]]),
      ],
    },
  };
}

// A line's outputs, each distinct text once: {text, systems, words}, and in how many outputs each word stands.
function versionsOf(line) {
  const versions = new Map();
  const counts = new Map();
  line.outputs.forEach((output, system) => {
    if (!output) return;
    if (!versions.has(output.text))
      versions.set(output.text, { output, systems: [], words: wordsOf(output.text) });
    versions.get(output.text).systems.push(system);
  });
  for (const { systems, words } of versions.values()) {
    for (const word of words) counts.set(word, (counts.get(word) ?? 0) + systems.length);
  }
  return { versions: [...versions.values()], counts, outputs: line.outputs.filter(Boolean).length };
}

// Over all pairs of outputs, the share of their words that only one of the two has. A few words that all share
// are added, or lines of one word would always be the first.
const ADDED_WORDS = 5;
function disagreement({ counts, outputs }) {
  let [lone, all] = [0, ADDED_WORDS * outputs * (outputs - 1)];
  for (const count of counts.values()) {
    lone += count * (outputs - count);
    all += count * (outputs - 1);
  }
  return all && (100 * lone) / all;
}

// How well the other outputs agree with one version: the mean share of words in common.
function typicality({ words }, versions) {
  const shared = (other) => [...words].filter((word) => other.words.has(word)).length;
  const overlap = (other) => (other.systems.length * shared(other)) / (words.size + other.words.size || 1);
  return versions.reduce((sum, other) => sum + overlap(other), 0);
}

export function allOutputsTable(data, metric) {
  const isGrave = ({ tone }) => ["error", "warning"].includes(tone);
  const outputs = (line) => line.outputs.filter(Boolean);
  const findings = (some) => some.flatMap((output) => output.findings?.filter(isGrave) ?? []);
  const annotations = (some) => some.flatMap((output) => output.annotations ?? []);
  const figures = (line) =>
    line.outputs.map((output) => figureOf(output, metric)).filter((each) => each !== null);
  const extreme = (label, highest) => ({
    label: `${label} ${metric.label}`,
    value: (line) => (figures(line).length ? (highest ? Math.max : Math.min)(...figures(line)) : null),
    write: writeFigure(metric),
    worstFirst: metric.higherIsBetter ? 1 : -1,
  });
  const drawVersion = (line, { output, systems }, isRare) => {
    const all = systems.map((system) => line.outputs[system]);
    const figure = figureOf(output, metric);
    return {
      label: systems.map((system) => data.systems[system].name).join(", "),
      figure: figure === null ? "–" : writeFigure(metric)(figure),
      kind: "version",
      text: output.text,
      rightToLeft: output.rightToLeft,
      cuts: output.cuts,
      language: data.language,
      marks: { own: wordSpans(output.text, isRare) },
      notes: [...annotations(all), ...new Map(findings(all).map((note) => [note.message, note])).values()],
    };
  };
  return {
    lines: data.segments,
    size: data.systems.length > 8 ? 10 : 25,
    sort: "-Disagreement",
    number: (line) => outputs(line)[0].line,
    caption: captionOf,
    badges: () => [],
    // Ordering and marking the versions is too slow to do for each line that is searched.
    searchable: (line) => [
      ...givenTexts(data, line),
      ...outputs(line).map((each) => ({
        text: each.text,
        notes: [...annotations([each]), ...findings([each])],
      })),
    ],
    row: (line) => {
      const { versions, counts, outputs } = versionsOf(line);
      for (const version of versions) version.typicality = typicality(version, versions);
      versions.sort((a, b) => b.typicality - a.typicality);
      const isRare = (word) => 2 * counts.get(word) <= outputs;
      return [...givenTexts(data, line), ...versions.map((version) => drawVersion(line, version, isRare))];
    },
    columns: [
      {
        label: "Disagreement",
        title: "How far the outputs disagree: the share of words that only one of two outputs has",
        value: (line) => (line.disagreement ??= disagreement(versionsOf(line))),
        write: (share) => `${share.toFixed(0)}%`,
        worstFirst: -1,
      },
      {
        label: "Versions",
        title: "How many different outputs there are",
        value: (line) => new Set(outputs(line).map(({ text }) => text)).size,
        write: String,
        worstFirst: -1,
      },
      extreme("Best", metric.higherIsBetter),
      extreme("Worst", !metric.higherIsBetter),
    ],
    filters: {
      group: byGroupName,
      finding: ["Findings: all lines", (line) => byTitle(findings(outputs(line)))],
      annotation: ["Review: all lines", (line) => byKind(annotations(outputs(line)))],
    },
  };
}
