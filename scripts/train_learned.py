"""Trains the `learned` metric, and measures it on sets that it was not trained on.

    python scripts/train_learned.py DATA/human --table    # prints its table in docs/reference/agreement.md
    python scripts/train_learned.py DATA/human            # also writes the weights into the package

DATA/human has SET.jsonl for each of the sets below: scores or rankings, as in docs/reference/agreement.md.
"""

import argparse
import json
import random
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from hypref.metrics.learned.features import PENALTIES, REWARDS, WEIGHTS_FILE, LinearModel, on_scale
from hypref.metrics.learned.metric import Learned
from hypref.options import Options
from hypref.segment import Segment
from hypref.significance.agreement import Comparisons, Contender, MetricScores, mean_scores
from hypref.significance.bootstrap import Resampling
from hypref.significance.measures import Floats
from hypref_server.analysis.correlation.agreement import measure_agreement
from hypref_server.analysis.correlation.judgements import Judgements
from hypref_server.analysis.correlation.reading import read_table
from hypref_server.analysis.correlation.scoring import by_segment, score_outputs, scorer_for_outputs
from hypref_server.analysis.correlation.sources import Partners, text_columns
from hypref_server.analysis.correlation.table import Wanted
from hypref_server.analysis.correlation.with_texts import read_with_texts
from hypref_server.cli.terminal import ask_models
from hypref_server.formats import ReadOptions
from hypref_server.steps import finish

# Sets that share source or reference text are left out together.
FOLDS = (
    ("mqm-ted21.en-de", "mqm-ted21.zh-en"),
    ("esa-wmt24.en-zh", "esa-wmt24.en-hi"),
    ("rank-wmt13.de-en", "rank-wmt13.cs-en", "rank-wmt13.es-en"),
)
SETS = tuple(name for fold in FOLDS for name in fold)
NAMES = (*REWARDS, *PENALTIES)
ALL = 99  # peers
TRAINED_WITH = (0, ALL)
L2_PENALTY = 1.0  # on standardised features
NEWTON_STEPS = 8
RESAMPLING = Resampling(seed=12345, resamples=1000)
ROWS = {  # how many peers, and which features are withheld
    "the reference alone": (0, ()),
    "one peer": (1, ()),
    "two peers": (2, ()),
    "all peers": (ALL, ()),
    "the reference alone, without `slips`": (0, ("slips",)),
    "all peers, without `slips`": (ALL, ("slips",)),
    "all peers, without `reordering`": (ALL, ("reordering",)),
}
ABOUT = (
    "A line's score is the sum of its features times these weights, plus as much as the two unsupported "
    "features can take away. Written by scripts/train_learned.py."
)
CREDIT = [
    "MQM ratings of the WMT21 TED talks, by professional translators: "
    "github.com/google/wmt-mqm-human-evaluation (Apache-2.0)",
    "Error Span Annotation of WMT24, by the WMT24 annotators: github.com/wmt-conference/wmt24-news-systems",
    "Rankings of the WMT13 shared task, by researchers and crowd workers: "
    "read from the copy at github.com/Perilon/Meteor_POS",
]


class JudgedSet(NamedTuple):
    judgements: Judgements
    features: Mapping[int, list[dict[str, float]]]  # by number of peers, for each judged output

    def scores(self, model: LinearModel, peers: int, label: str) -> MetricScores:
        scores = [on_scale(model.total(own)) if own else 0.0 for own in self.features[peers]]
        return mean_scores(Contender(label, label, model.fingerprint, True), np.array(scores))

    def preferences(self, peers: int) -> tuple[Floats, Floats]:
        """For each pair, the better output's features minus the worse one's, and its share of the set."""
        judged = Comparisons(self.judgements.ratings())
        better, worse, shares, tied = judged.pairs
        better, worse, shares = better[~tied], worse[~tied], shares[~tied]
        if not judged.from_rankings:  # as in tau-b, a segment with many pairs counts less than their number
            segments = judged.segments[better]
            shares = shares / np.sqrt(np.bincount(segments)[segments])
        rows = np.array([[own.get(name, 0.0) for name in NAMES] for own in self.features[peers]])
        return rows[better] - rows[worse], shares / shares.sum()


def load_set(path: Path, peer_counts: Collection[int]) -> JudgedSet:
    sys.stderr.write(f"Measuring {path.name}\n")
    rows = read_table(path.read_bytes().decode().split("\n"), path.name)
    judgements = read_with_texts(rows, Wanted(), text_columns(rows, ReadOptions()), Partners())
    metric = Learned(scorer_for_outputs(judgements.outputs, Options(metrics=("learned",)), True).setup)
    outputs_of, chance = by_segment(judgements.outputs), random.Random(1)
    features: dict[int, list[dict[str, float]]] = {count: [] for count in peer_counts}
    for output in (judgements.outputs[index] for index in judgements.judged()):
        peers = [other.texts.hypothesis for other in outputs_of[output.segment] if other is not output]
        chance.shuffle(peers)
        for count, own in features.items():
            segment = Segment(output.texts.hypothesis, output.texts.references, peers=peers[:count])
            own.append(metric.measured(segment).combined)
    return JudgedSet(judgements, features)


def train(sets: Iterable[JudgedSet], without: Collection[str] = ()) -> LinearModel:
    """Logistic regression on pairs. All sets weigh alike; no reward may cost, and no penalty may pay."""
    parts = [own.preferences(peers) for own in sets for peers in TRAINED_WITH]
    differences = np.vstack([rows for rows, _ in parts])
    shares = np.concatenate([own for _, own in parts]) / len(parts)
    spreads = np.sqrt(shares @ differences**2)
    signs = np.array([1 if name in REWARDS else -1 for name in NAMES])
    used = np.array([name not in without for name in NAMES]) & (spreads > 0)
    while True:
        weights = np.zeros(len(NAMES))
        weights[used] = fit(differences[:, used] / spreads[used], shares) / spreads[used]
        if (weights * signs >= 0).all():
            return LinearModel.scaled(dict(zip(NAMES, weights.tolist(), strict=True)))
        used &= weights * signs > 0


def fit(differences: Floats, shares: Floats) -> Floats:
    weights = np.zeros(differences.shape[1])
    for _ in range(NEWTON_STEPS):
        wrong = 1 / (1 + np.exp(differences @ weights))
        slope = differences.T @ (shares * wrong) - L2_PENALTY * weights
        curvature = (differences.T * (shares * wrong * (1 - wrong))) @ differences
        weights += np.linalg.solve(curvature + L2_PENALTY * np.eye(len(weights)), slope)
    return weights


def left_out_models(sets: Mapping[str, JudgedSet], without: Collection[str] = ()) -> dict[str, LinearModel]:
    """For each set, a model that has seen nothing of its fold."""
    models: dict[str, LinearModel] = {}
    for fold in FOLDS:
        models |= dict.fromkeys(fold, train((sets[name] for name in SETS if name not in fold), without))
    return models


def metric_scores(judgements: Judgements, metrics: Sequence[str]) -> MetricScores:
    scorer = scorer_for_outputs(judgements.outputs, Options(metrics=tuple(metrics)), with_peers=False)
    return finish(score_outputs(judgements, scorer, ask_models))


def lead(judgements: Judgements, ours: MetricScores, theirs: MetricScores) -> tuple[float, bool]:
    """One tau minus the other, and whether the paired bootstrap tells them apart."""
    behind = (second := measure_agreement(judgements, [ours, theirs], RESAMPLING).standings[1]).behind
    assert behind
    return behind.value * (1 if second.contender in theirs.contenders else -1), behind.is_positive


def table(sets: Mapping[str, JudgedSet]) -> Iterator[str]:
    chrf = {name: metric_scores(own.judgements, ["chrf"]) for name, own in sets.items()}
    # Only the lines matter here, and a mean of them is quicker to resample than a corpus's chrF.
    chrf = {name: mean_scores(own.contenders[0], own.lines[:, 0]) for name, own in chrf.items()}
    yield from table_head("Tau minus chrF's", "mean")
    for label, (peers, without) in ROWS.items():
        models = left_out_models(sets, without)
        leads = [
            lead(own.judgements, own.scores(models[name], peers, label), chrf[name])
            for name, own in sets.items()
        ]
        cells = [written(value, "+") + "\\*" * sure for value, sure in leads]
        yield table_row(label, *cells, f"**{written(fmean(value for value, _ in leads), '+')}**")


def table_head(first: str, *last: str) -> list[str]:
    names = [f"{name.partition('-')[0].upper().replace('RANK', 'ranks')} {name[-5:]}" for name in SETS]
    return [table_row(first, *names, *last), "|---|" + "--:|" * (len(names) + len(last))]


def table_row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def written(value: float, sign: str = "") -> str:
    return f"{value:{sign}z.3f}".replace("0.", ".").replace("-", "−")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--table", action="store_true", help="leave the shipped weights as they are")
    arguments = parser.parse_args()
    paths = {name: arguments.folder / f"{name}.jsonl" for name in SETS}
    if absent := [path.name for path in paths.values() if not path.is_file()]:
        parser.error(f"{arguments.folder} lacks {', '.join(absent)}")
    sets = {name: load_set(path, {peers for peers, _ in ROWS.values()}) for name, path in paths.items()}
    if not arguments.table:
        weights = {name: round(weight, 4) for name, weight in train(sets.values()).weights.items()}
        content = {"about": ABOUT, "credit": CREDIT, "trained_on": SETS, "weights": weights}
        Path(str(WEIGHTS_FILE)).write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")
    sys.stdout.writelines(f"{row}\n" for row in table(sets))


if __name__ == "__main__":
    main()
