"""Whether links by meaning bring PEF closer to the judges: `python -m tests.benchmarks.order_by_meaning`.

It scores a seeded sample of each judged set, and gives the tau that `hypref correlate` ranks by.
"""

import json
import random

from hypref.inference import running
from hypref.options import Options
from hypref.significance.bootstrap import Resampling
from hypref_server.analysis.correlation.agreement import measure_agreement
from hypref_server.analysis.correlation.reading import read_table
from hypref_server.analysis.correlation.scoring import score_outputs, scorer_for_outputs
from hypref_server.analysis.correlation.sources import Partners, text_columns
from hypref_server.analysis.correlation.table import Wanted
from hypref_server.analysis.correlation.with_texts import read_with_texts
from hypref_server.formats import ReadOptions
from hypref_server.steps import finish
from scripts.train_likely_error import SETS
from scripts.train_source_errors import sampled_rows
from tests.support.corpora import DATA, read_lines

RANKED = "rank-wmt13.de-en", "rank-wmt13.cs-en"
RANKED_SEGMENTS = 80


def sample_of(name):
    path = DATA / "human" / f"{name}.jsonl"
    is_ranked = name in RANKED
    lines = (
        random.Random(0).sample(read_lines(path), RANKED_SEGMENTS)
        if is_ranked
        else map(json.dumps, sampled_rows(path))
    )
    rows = read_table(list(lines), path.name)
    return read_with_texts(rows, Wanted(), text_columns(rows, ReadOptions()), Partners())


def pef_scores(judgements, link):
    options = Options(metrics=("pef",), by_metric={"pef": {"link": link}})
    scorer = scorer_for_outputs(judgements.outputs, options, with_peers=False)
    scores = finish(score_outputs(judgements, scorer, running.answer_all))
    return scores._replace(contenders=[scores.contenders[0]._replace(name=link)])


def main():
    print(f"| set | exact | meaning | the lead's 95% interval |\n{'| --- ' * 4}|")
    for name in (*SETS, *RANKED):
        judgements = sample_of(name)
        scores = [pef_scores(judgements, link) for link in ("exact", "meaning")]
        agreement = measure_agreement(judgements, scores, Resampling())
        taus = {each.contender.name: each.figures[agreement.ranked_by].value for each in agreement.standings}
        low, high = agreement.standings[1].behind.interval
        print(f"| {name} | {taus['exact']:.3f} | {taus['meaning']:.3f} | {low:+.3f} to {high:+.3f} |")


if __name__ == "__main__":
    main()
