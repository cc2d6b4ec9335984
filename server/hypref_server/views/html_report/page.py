"""What makes a report one file: a template, filled in, with its style, script and data inside it."""

import base64
import gzip
import hashlib
import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from hypref.text.excerpts import plural
from hypref.version import __version__
from hypref_server import Json
from hypref_server.analysis.systems import short_names
from hypref_server.engine.evaluation import Evaluation
from hypref_server.views.safe_text import printable

_PACKAGE = "hypref_server.views.html_report"
_LARGEST_PLAIN = 3_000_000  # characters of data; more is packed, so that the page can still be mailed
_PACKING = 4  # gzip's level: the higher ones take twice as long to save a tenth

# `<` could end the script element or open a comment in it, and a lone surrogate cannot be written as UTF-8.
_UNSAFE_IN_SCRIPT = re.compile("[<\u2028\u2029\ud800-\udfff]")
_IMPORT = re.compile(r'^(?:@import|import \{[^}]*\} from) "\./(.+)";\n', re.MULTILINE)

_TITLE = re.compile(r'<meta name="generator" content="hypref [^"]*">\s*<title>(.*?) · hypref report</title>')
_DRAFTS = re.compile('<meta name="hypref-drafts" content="([^"]*)">')


def render_page(name: str, data: Json, drafts: Sequence[str], **values: object) -> str:
    """A page from `templates/NAME.html.jinja` and its `values`, with `assets/NAME.css` and `assets/NAME.js`.

    The script gets `data` from `readData`. `drafts` are the marks for `is_report_of`.
    """
    style, script = _bundle(f"{name}.css", set()), _bundle(f"{name}.js", set())
    data_type, text = "application/json", _script_json(data)
    if len(text) > _LARGEST_PLAIN:
        packed = gzip.compress(text.encode(), _PACKING, mtime=0)
        data_type, text = "application/gzip", base64.b64encode(packed).decode()
    template = _environment().get_template(f"{name}.html.jinja")
    inside = {"style": Markup(style), "script": Markup(script), "data": Markup(text), "data_type": data_type}
    return template.render(values | inside, drafts=drafts, policy=_policy(style, script))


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


def _script_json(data: object) -> str:
    text = json.dumps(data, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return _UNSAFE_IN_SCRIPT.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _policy(style: str, script: str) -> str:
    """The content security policy: the page may use its own style and script, and may load nothing."""

    def digest(text: str) -> str:
        return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"

    allowed = f"style-src {digest(style)}; script-src {digest(script)}"
    return f"default-src 'none'; base-uri 'none'; form-action 'none'; {allowed}"


def _bundle(name: str, included: set[str]) -> str:
    """A script or a style with each file that it imports in its place, once. Their names share one scope."""
    if name in included:
        return ""
    included.add(name)
    text = files(_PACKAGE).joinpath("assets", name).read_text(encoding="utf-8")
    return _IMPORT.sub(lambda match: _bundle(match[1], included), text)


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(_PACKAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,  # or a name that has moved would leave a blank
        trim_blocks=True,
        lstrip_blocks=True,
        # File names and comments can hold control characters and lone surrogates.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.globals |= {"version": __version__, "plural": plural}
    return environment
