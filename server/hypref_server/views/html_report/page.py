"""The page: the template, filled in, with its style, script and data inside it."""

import base64
import hashlib
import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

import jinja2
import regex
from markupsafe import Markup

from hypref.metrics import AnyMetric
from hypref.significance.bootstrap import Resampling
from hypref.text.excerpts import plural
from hypref.text.words import SAMPLE_SEGMENTS, choose_tokenizer
from hypref.version import __version__
from hypref_server import Json
from hypref_server.analysis.comparison.comparing import System
from hypref_server.analysis.systems import short_names
from hypref_server.annotations.review import Review
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.comparison_text import (
    reading_summary,
    write_basis,
    write_estimate,
    write_method,
    write_verdict,
)
from hypref_server.views.html_report.histogram import HEIGHT, WIDTH, Histogram, histograms
from hypref_server.views.html_report.lines import ReviewNotes, TextTable, review_notes, table_lines
from hypref_server.views.safe_text import printable

# `<` could end the script element or open a comment in it, and a lone surrogate cannot be written as UTF-8.
_UNSAFE_IN_SCRIPT = re.compile("[<\u2028\u2029\ud800-\udfff]")

_TITLE = re.compile(r'<meta name="generator" content="hypref [^"]*">\s*<title>(.*?) · hypref report</title>')
_DRAFTS = re.compile('<meta name="hypref-drafts" content="([^"]*)">')


class _Panel(NamedTuple):
    """The part of the page that is about one system."""

    system: System
    review: ReviewNotes
    plots: list[tuple[AnyMetric, int, Histogram]]  # the number is the metric's place in a line's figures


def render_report(
    systems: Sequence[System],
    reviews: Sequence[Review],
    resampling: Resampling,
    notices: Sequence[str],
    drafts: Sequence[str],
) -> str:
    """The report's HTML. The first system is the baseline, and `drafts` are the marks for `is_report_of`."""
    baseline = systems[0].evaluation
    notes = list(map(review_notes, reviews))
    data = _table_data(systems, notes)
    panels = [_Panel(system, review, []) for system, review in zip(systems, notes, strict=True)]
    metrics = list(baseline.scorer.metrics.values())
    for metric in baseline.scorer.headline:
        column = metrics.index(metric)
        cells = ([line["figures"][column] for line in system["lines"]] for system in data["systems"])
        figures = [[cell for cell in own if cell is not None] for own in cells]
        for panel, histogram in zip(panels, histograms(figures, metric.wording.unit), strict=False):
            panel.plots.append((metric, column, histogram))
    style, script = _asset("report.css"), _asset("report.js")
    sides = baseline.sides
    return _template().render(
        panels=panels,
        first_shown=min(1, len(panels) - 1),
        metrics=metrics,
        segments=baseline.matching.count,
        references=short_names(sides.reference_paths()),
        source=short_names([sides.source.path])[0] if sides.source else None,
        reading=reading_summary(systems),
        signatures=[score.signature for score in baseline.corpus_scores().values()],
        method=write_method(resampling, len(systems) > 1, baseline.matching.count),
        notices=notices,
        drafts=drafts,
        policy=_policy(style, script),
        style=Markup(style),
        script=Markup(script),
        data=Markup(_script_json(data)),
    )


def is_report_of(evaluations: Sequence[Evaluation], marks: Sequence[str], page: str) -> bool:
    """Whether `page` is a report of these drafts: by their `marks`, or lacking any, by title and texts."""
    if found := _DRAFTS.search(page):
        return set(found[1].split()) <= set(marks)
    files = short_names([each.sides.hypothesis.path for each in evaluations])
    names = ", ".join([*files, *filter(None, (each.sides.system for each in evaluations))])
    title = _TITLE.search(page)
    named = title and set(html.unescape(title[1]).split(", ")) <= set(names.split(", "))
    return bool(named) and any(_holds_draft(page, each) for each in evaluations)


def _holds_draft(page: str, evaluation: Evaluation) -> bool:
    """Whether a report shows most of a draft's segments."""
    texts = evaluation.sides.hypothesis.segments.texts
    sample = texts[:: 1 + len(texts) // 100]
    return 2 * sum(_script_json(text) in page for text in sample) > len(sample)


def _table_data(systems: Sequence[System], reviews: Sequence[ReviewNotes]) -> Json:
    baseline, texts = systems[0].evaluation, TextTable()

    def system_data(system: System, review: ReviewNotes) -> Json:
        lines = table_lines(system.evaluation, baseline, texts)
        for index, more in review.by_segment.items():
            lines[index] |= more
        causes = {group.key: [list(cause.segments) for cause in group.causes] for group in system.causes}
        return {"lines": lines, "causes": causes, "hasReview": bool(review.summary)}

    tables = list(map(system_data, systems, reviews))
    return {
        "systems": tables,
        "texts": list(texts.places),
        "rightToLeft": texts.right_to_left,
        "references": baseline.sides.reference_labels(),
        "spaced": not baseline.scorer.setup.unspaced,
        "language": _language(baseline),
        "metrics": [
            {
                "label": m.wording.figure_label,
                "digits": m.wording.digits,
                "unit": m.wording.unit,
                "higherIsBetter": m.higher_is_better,
            }
            for m in baseline.scorer.metrics.values()
        ],
    }


def _language(evaluation: Evaluation) -> str:
    """The page's `lang`, where it matters: Chinese and Japanese fonts draw one character differently."""
    sample = evaluation.sides.primary_side.segments.texts[:SAMPLE_SEGMENTS]
    tokenizer = choose_tokenizer(sample)
    if tokenizer == "char" and regex.search(r"\p{Hiragana}", "".join(sample)):
        return "ja"
    return "zh" if tokenizer == "zh" else ""


def _script_json(data: object) -> str:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return _UNSAFE_IN_SCRIPT.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _policy(style: str, script: str) -> str:
    """The content security policy: the page may use its own style and script, and may load nothing."""

    def digest(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    allowed = f"style-src {digest(style)}; script-src {digest(script)}"
    return f"default-src 'none'; base-uri 'none'; form-action 'none'; {allowed}"


def _asset(name: str) -> str:
    return files("hypref_server.views.html_report").joinpath(name).read_text(encoding="utf-8")


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,  # or a name that has moved would leave a blank
        trim_blocks=True,
        lstrip_blocks=True,
        # File names and comments can hold control characters and lone surrogates.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    functions = {each.__name__: each for each in (plural, write_estimate, write_basis, write_verdict)}
    constants = {"version": __version__, "plot_width": WIDTH, "plot_height": HEIGHT}
    return environment.from_string(_asset("report.html.jinja"), {**functions, **constants})
