"""The hint at the end of a line."""

from hypref_server.engine.rows import Row, RowMaker
from hypref_server.views.baseline_text import line_changes

REVIEWED, CHANGED = "✓", "changed since review"

_REMEMBERED = 2000


class Hints:
    """Remembers those that compare with a baseline: all in view are asked for again at each keystroke."""

    def __init__(self) -> None:
        self._compared: dict[tuple[Row, Row], str] = {}

    def scores(self, maker: RowMaker, row: Row, baseline: Row | None) -> str:
        if baseline is None or baseline.texts == row.texts or row.texts.is_long:
            return row.headline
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
        metric.brief(now[metric.name]) + changes[metric.name] for metric in maker.scorer.headline
    )
