"""Every string metric's agreement with human judges: the table of docs/reference/agreement.md.

python -m tests.benchmarks.agreement
"""

import sys
from collections import defaultdict
from statistics import fmean

from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.correlation.agreement import measure_agreement
from scripts.train_learned import (
    ALL,
    SETS,
    left_out_models,
    load_set,
    metric_scores,
    table_head,
    table_row,
    written,
)
from tests.support.corpora import DATA
from tests.support.metric_names import TEXT_METRICS

# LRscore needs word alignments, which the sets lack. `wer-raw` is `wer` where nothing is normalised.
METRICS = [name for name in TEXT_METRICS if name not in ("learned", "lrscore", "wer-raw")]
LEARNED = {0: "`learned`, no peers", ALL: "`learned`, all peers"}


def main():
    paths = {name: DATA / "human" / f"{name}.jsonl" for name in SETS}
    if not all(path.is_file() for path in paths.values()):
        sys.exit("This needs the human judgements; point HYPREF_TEST_DATA at the evaluation data.")
    sets = {name: load_set(path, LEARNED) for name, path in paths.items()}
    models = left_out_models(sets)  # the shipped weights were trained on these sets
    taus, cells, pearsons = defaultdict(list), defaultdict(list), defaultdict(list)
    for name, judged in sets.items():
        print(f"Correlating {name}", file=sys.stderr)
        scores = [judged.scores(models[name], peers, label) for peers, label in LEARNED.items()]
        scores.append(metric_scores(judged.judgements, METRICS))
        agreement = measure_agreement(judged.judgements, scores, Resampling())
        leaders = [agreement.best, *agreement.as_good]
        for standing in agreement.standings:
            metric = standing.contender.name
            label = f"`{metric}`" if metric in METRICS else metric
            tau = standing.figures[agreement.ranked_by].value
            taus[label].append(tau)
            cells[label].append(f"**{written(tau)}**" if standing in leaders else written(tau))
            pearsons[label].append(standing.figures["system_pearson"].value)
    print(*table_head("Metric", "mean", "system Pearson"), sep="\n")
    for label in sorted(taus, key=lambda label: -fmean(taus[label])):
        print(table_row(label, *cells[label], written(fmean(taus[label])), written(fmean(pearsons[label]))))


if __name__ == "__main__":
    main()
