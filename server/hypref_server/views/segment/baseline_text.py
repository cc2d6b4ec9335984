"""How a line differs from the baseline's, in words, as in the hint at its end."""

from collections.abc import Mapping

from hypref.metrics.base import Score
from hypref.scorer import Scorer
from hypref.text.excerpts import plural
from hypref_server.engine.evaluation import Evaluation
from hypref_server.engine.rows import Row, RowMaker

_REMEMBERED = 2000


def line_changes(scorer: Scorer, before: Mapping[str, Score], now: Mapping[str, Score]) -> dict[str, str]:
    """For each headline metric, what to write after its figure: ` (+3.2)`, or nothing."""
    changes = {
        metric.name: metric.wording.line_change(before[metric.name], now[metric.name])
        for metric in scorer.headline
    }
    return {name: f" ({change})" if change else "" for name, change in changes.items()}


def baseline_doubt(own: Evaluation, baseline: Evaluation | None) -> str | None:
    """Why the comparison may be of the wrong lines, unless the draft's own findings say so already."""
    if baseline is None or not baseline.settled or (baseline.complete and not baseline.doubtful):
        return None
    if not own.complete or own.doubtful:
        return None
    cause = baseline.pairing_problem() or "Its lines seem to have slipped; open it to see where."
    return f"The comparison with the baseline {baseline.sides.hypothesis.path.name} is doubtful. {cause}"


def edits_against(baseline_edits: int, edits: int) -> str:
    """A line's word edits against the baseline's, such as `2 more edits`."""
    if edits == baseline_edits:
        return "as many edits"
    return plural(abs(edits - baseline_edits), "more edit" if edits > baseline_edits else "fewer edit")


class Hints:
    """The scores at the ends of lines. Comparisons are cached: each keystroke asks for all in view."""

    def __init__(self) -> None:
        self._compared: dict[tuple[Row, Row], str] = {}

    def scores(self, maker: RowMaker, row: Row, baseline: Row | None) -> str:
        """A line's headline scores, with their changes from the baseline's line if there is one."""
        if baseline is None or baseline.texts == row.texts or row.texts.is_long:
            return maker.headline(row)
        if (row, baseline) not in self._compared:
            if len(self._compared) >= _REMEMBERED:
                self._compared.clear()
            self._compared[row, baseline] = _compared(maker, row, baseline)
        return self._compared[row, baseline]


def _compared(maker: RowMaker, row: Row, baseline: Row) -> str:
    now = maker.line_scores(row)
    changes = line_changes(maker.scorer, maker.line_scores(baseline), now)
    arrow = "▼ " if row.edits > baseline.edits else "▲ " if row.edits < baseline.edits else ""
    return arrow + " ".join(
        metric.wording.brief(now[metric.name]) + changes[metric.name] for metric in maker.scorer.headline
    )
