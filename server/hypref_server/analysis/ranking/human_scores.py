"""Reviews as metrics, so that systems can be ranked by what their raters said."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hypref.metrics.base import Statistics
from hypref.scorer import Scorer
from hypref_server.analysis.inputs import Inputs, flag_overrides
from hypref_server.analysis.ranking.experiment import OpenedSet
from hypref_server.errors import InputError
from hypref_server.files.disk import Disk, absolute
from hypref_server.project.settings.loading import load_settings

# Each is scored as an imported metric is: by the mean of the segments that have one.
HUMAN_METRICS = {
    "mqm": {"file": "annotations", "label": "MQM", "higher_is_better": False},
    "esa": {"file": "annotations", "label": "ESA", "higher_is_better": True},
}


class MetricChoice(NamedTuple):
    """The names in `--metrics`, and those of them that are to be taken from annotations."""

    names: Sequence[str] = ()
    human: Sequence[str] = ()

    @property
    def computed(self) -> str | None:
        """`--metrics` without the human ones."""
        return ",".join(name for name in self.names if name not in self.human) or None


def choose_metrics(inputs: Inputs, path: Path) -> MetricChoice:
    """Reads `--metrics`. A score that the settings for `path` import keeps its name, even `mqm`."""
    names = inputs.metric_names
    if HUMAN_METRICS.keys().isdisjoint(names):
        return MetricChoice(names)
    folder = absolute(path if path.is_dir() else path.parent)
    imported = load_settings(
        folder, Disk(), flag_overrides(replace(inputs, metrics=None, systems=()))
    ).options.imported
    return MetricChoice(names, [name for name in names if name in HUMAN_METRICS and name not in imported])


def with_human_scores(
    opened: OpenedSet, tables: Sequence[Statistics], choice: MetricChoice
) -> tuple[Scorer, list[Statistics], list[list[str]]]:
    """A scorer that has the human metrics too, each system's table for it, and each system's notices."""
    from hypref_server.annotations.review import require_review
    from hypref_server.annotations.scorecard import build_scorecard

    plain = opened.evaluations[0].scorer
    names = dict.fromkeys(
        [*(name for name in choice.names if name in (*choice.human, *plain.metrics)), *plain.metrics]
    )
    imported = {**plain.options.imported, **{name: HUMAN_METRICS[name] for name in choice.human}}
    scorer = Scorer(replace(plain.options, metrics=tuple(names), imported=imported), plain.setup)
    scorer.left_out, wider, notices = plain.left_out, [], []
    for evaluation, rows, table in zip(opened.evaluations, opened.selection.rows, tables, strict=True):
        review = require_review(evaluation)
        segments = build_scorecard([review]).segments
        own = np.zeros((len(table), scorer.width))
        own[:, :2] = table[:, :2]
        for name, columns in plain.columns.items():
            own[:, scorer.columns[name]] = table[:, columns]
        said = list(review.problems)
        for name in choice.human:
            values = ((each.index, each.penalty if name == "mqm" else each.score) for each in segments)
            given = {rows[index]: value for index, value in values if index in rows and value is not None}
            own[:, scorer.columns[name]] = [
                (1, row in given, given.get(row, 0), 0) for row in range(len(own))
            ]
            if len(given) < len(own):
                said.append(f"{scorer.metrics[name].label} rests on {len(given)} of the {len(own)} segments.")
        wider.append(own)
        notices.append(said)
    for name in choice.human:
        if not any(scorer.has_scores(name, table).any() for table in wider):
            done = "reviewed" if name == "mqm" else "scored"
            raise InputError(f"No rater has {done} a segment of these systems, so they have no {name}.")
    return scorer, wider, notices
