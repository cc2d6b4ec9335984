"""What the metrics make of the judged outputs."""

from collections import defaultdict
from collections.abc import Callable, Generator, Hashable, Iterable, Mapping, Sequence

import numpy as np

from hypref.inference.queries import Query
from hypref.metrics.base import Score
from hypref.options import Options
from hypref.scorer import Scorer, choose_setup, leading_references
from hypref.segment import Segment
from hypref.significance.agreement import Contender, MetricScores, mean_scores
from hypref_server.analysis.correlation.judgements import JudgedOutput, Judgements, mean_or_nan
from hypref_server.engine.rows import Texts, segment_of

_BATCH = 256

Ask = Callable[[Iterable[Query]], Mapping[Query, str]]


def scorer_for_outputs(outputs: Sequence[JudgedOutput], options: Options, with_peers: bool) -> Scorer:
    """A scorer that is set up for these outputs' references, and `with_peers` for their rivals."""
    groups = by_segment(outputs).values()
    firsts = [own[0].texts for own in groups]
    counts = {len(output.texts.references) for output in outputs}
    sample = leading_references(texts.references or [texts.hypothesis] for texts in firsts)
    most = max(len(own) - 1 + len(own[0].texts.peers) for own in groups)
    references = "var" if len(counts) > 1 else str(counts.pop())
    return Scorer(options, choose_setup(options, sample, references, most if with_peers else 0))


def score_outputs(judgements: Judgements, scorer: Scorer, ask: Ask) -> Generator[float, None, MetricScores]:
    """Scores the judged outputs, yielding the share done. `scorer` may learn the corpus, so must be new."""
    rivals = by_segment(judgements.outputs)

    def complete(output: JudgedOutput) -> Texts:
        peers = [other.texts.hypothesis for other in rivals[output.segment] if other is not output]
        hypothesis, references = scorer.resolve(output.texts.hypothesis, output.texts.references)
        seen = (*peers, *output.texts.peers) if scorer.reads_peers and scorer.setup.peers else ()
        return output.texts._replace(hypothesis=hypothesis, references=references or ("",), peers=seen)

    def segment(texts: Texts, answers: Mapping[Query, str] | None = None) -> Segment:
        made = segment_of(texts)
        made.answers = answers or {}
        return made

    judged = [complete(judgements.outputs[index]) for index in judgements.judged()]
    places = {texts: place for place, texts in enumerate(dict.fromkeys(judged))}  # systems often agree
    distinct = list(places)
    queries = (query for texts in distinct for query in scorer.queries(segment(texts)))
    answers = ask(queries) if scorer.needs_models else {}
    scorer.update_corpus(segment(complete(own[0])) for own in rivals.values())

    def figures(scores: Mapping[str, Score]) -> list[float | None]:
        return [metric.figure(scores[name]) for name, metric in scorer.metrics.items()]

    statistics = np.empty((len(distinct), scorer.width))
    lines = np.empty((len(distinct), len(scorer.metrics)))
    for start in range(0, len(distinct), _BATCH):
        segments = [segment(texts, answers) for texts in distinct[start : start + _BATCH]]
        statistics[start : start + _BATCH] = rows = scorer.statistics(segments)
        scores = scorer.batch_line_scores(rows, segments)
        lines[start : start + _BATCH] = np.array(list(map(figures, scores)), dtype=float)
        yield (start + len(segments)) / len(distinct)
    order = [places[texts] for texts in judged]
    totals = statistics[order].sum(axis=0).tolist()
    whole = scorer.corpus_scores(totals)
    return MetricScores(
        [
            Contender(name, m.wording.figure_label, whole[name].signature, m.higher_is_better)
            for name, m in scorer.metrics.items()
        ],
        lines[order],
        statistics[order],
        lambda sums: figures(scorer.corpus_scores(sums)),
        scorer.notices(totals),
    )


def column_scores(judgements: Judgements, name: str, higher_is_better: bool) -> MetricScores:
    """The scores that a column of the judgements' table holds."""
    outputs = (judgements.outputs[index] for index in judgements.judged())
    values = np.array([mean_or_nan(output.columns.get(name, ())) for output in outputs])
    return mean_scores(Contender(name, name, None, higher_is_better), values)


def by_segment(outputs: Iterable[JudgedOutput]) -> dict[Hashable, list[JudgedOutput]]:
    groups = defaultdict(list)
    for output in outputs:
        groups[output.segment].append(output)
    return groups
