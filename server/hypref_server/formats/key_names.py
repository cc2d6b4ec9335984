"""What the name of a JSON key or a column header says about what it holds.

Names are compared in lower case, by their letters and digits alone. The lists are in `key_names.json`; in
each, earlier ones are preferred.
"""

import json
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from hypref_server.formats.segments import ReadOptions

_ENDING = "(?:texts?|sentence|translation|summary|caption|transcript|transcription|output|answer)?"
_HYPOTHESIS = re.compile(
    f"(?:hyps?|hypos?|hypothes[ie]s|preds?|predict(?:ions?|ed)?|mt|cand|candidates?|generated|draft){_ENDING}"
    "|machinetranslation|(?:system|sys|model|asr|llm)(?:output|response|answer|prediction)|generations?"
)
_REFERENCE = re.compile(
    f"(?:refs?|references?|gold|groundtruth){_ENDING}|truth|pe|postedit(?:ed)?|humantranslation"
)
LABELLED = re.compile(r"(?i)\s*(hyp|hypothesis|pred|prediction|mt|ref|reference)[\W_]*(\d+|[a-f])[\W_]*")
HARNESS_OUTPUTS = ("filtered_resps", "resps")  # lm-evaluation-harness
# Where tools write their output, as they spell it. A list there holds alternatives, the best first.
_TOOL_OUTPUTS = (
    *map(re.compile, HARNESS_OUTPUTS),
    re.compile(r"pred_text_.+"),  # NeMo, with a model's name
    re.compile(r"(?:.+\.)?choices\.(?:message\.content|text)"),  # OpenAI's batches, and vLLM's
    re.compile(r"(?:.+\.)?output\.content\.text"),  # OpenAI's Responses API
    re.compile(r"(?:.+\.)?outputs\.text"),  # vLLM's own results
)
_LISTS = json.loads(Path(__file__).with_name("key_names.json").read_text(encoding="utf-8"))
_NAMES: dict[str, tuple[str, ...]] = {kind: tuple(names.split()) for kind, names in _LISTS.items()}

# Vague names: the output in one file, the gold text or the source in the next.
OUTPUTS, TRANSCRIPTS, SUMMARIES = _NAMES["outputs"], _NAMES["transcripts"], _NAMES["summaries"]
TARGETS, ANSWERS = (*_NAMES["targetTexts"], *_NAMES["expected"]), _NAMES["answers"]
MAIN_TEXTS = (*OUTPUTS, *_NAMES["targetTexts"], *TRANSCRIPTS, *SUMMARIES, "segment")

SOURCES, SPEAKERS, SYSTEMS = _NAMES["sources"], _NAMES["speakers"], _NAMES["systems"]
IDS, SEGMENT_IDS, DOCUMENTS = _NAMES["ids"], _NAMES["segmentIds"], _NAMES["documents"]
RECORDINGS = _NAMES["recordings"]
FILES = _NAMES["files"]  # shown, and joined by only where they are unique
ROW_INDEX = "Unnamed: 0"  # as pandas calls the first column, which it writes without a header
_KNOWN = {*MAIN_TEXTS, *SOURCES, *IDS, *SEGMENT_IDS, *SYSTEMS}
_REMARKS = {*_NAMES["remarks"], *DOCUMENTS, *RECORDINGS, *FILES}
_MADE = set(_NAMES["made"])  # with one of these, a `question` or a `title` is what a model made
_LISTED = 30
_LONGEST_NAME = 200


def plain(name: str) -> str:
    """A name as it is compared: its letters and digits, in lower case."""
    return re.sub(r"[\W_]+", "", name).lower()


def listed(names: Sequence[str]) -> str:
    """Names in quotes, for a message; only the first of many."""
    shown = ", ".join(f'"{name if len(name) <= 60 else name[:60] + "…"}"' for name in names[:_LISTED])
    return shown + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def known(names: Iterable[str], options: ReadOptions) -> int:
    """How many of these names mean something."""
    wanted = _KNOWN.union(plain(name) for names in options.keys.values() for name in names) - {""}
    short = (name for name in set(names) if len(name) <= _LONGEST_NAME)
    return sum(plain(name) in wanted or is_hypothesis(name) or is_reference(name) for name in short)


def is_hypothesis(name: str) -> bool:
    labelled = LABELLED.fullmatch(name)
    return bool(_HYPOTHESIS.fullmatch(plain(labelled[1] if labelled else name)))


def is_reference(name: str) -> bool:
    labelled = LABELLED.fullmatch(name)
    return bool(_REFERENCE.fullmatch(plain(labelled[1] if labelled else name)))


def tool_outputs(names: Sequence[str]) -> list[str]:
    """Those of these names under which a known tool writes its output."""
    return next(filter(None, (list(filter(tool.fullmatch, names)) for tool in _TOOL_OUTPUTS)), [])


def is_prompt_or_part(name: str) -> bool:
    """Whether a name is that of a model's input or of pieces of a text, however like the output they are."""
    return _ends_with(name, _NAMES["prompts"]) or plain(name.partition(".")[0]) in _NAMES["parts"]


def suggests_output(name: str) -> bool:
    """Whether a name ends as `gpt_output` and `beam_hyp` do."""
    last = "".join(_words(name)[-1:])
    return is_hypothesis(last) or last in ("output", "outputs", "response", "completion")


def is_first_pass(name: str) -> bool:
    """Whether a hypothesis's name is also what a model that revises translations calls its input."""
    return plain(name).startswith(("draft", "mt", "machinetranslation"))


def suggests_revision(name: str) -> bool:
    return suggests_output(name) or not {"final", "refined"}.isdisjoint(_words(name))


def is_remark(name: str) -> bool:
    return _ends_with(name, _REMARKS) or plain(name) in _REMARKS


def _ends_with(name: str, endings: Collection[str]) -> bool:
    words = _words(name)
    return bool(words) and words[-1] in endings and _MADE.isdisjoint(words)


def is_identifying(name: str) -> bool:
    return any(word in _NAMES["identifying"] for word in _words(name)) or plain(name).endswith(("id", "idx"))


def is_measure(name: str) -> bool:
    return any(word in _NAMES["measures"] for word in _words(name))


def is_mqm(names: Iterable[str]) -> bool:
    """Whether these are the columns of WMT's MQM layout: a row for each error, marked with `<v>`."""
    return {"source", "target", "category", "severity"} <= set(map(plain, names))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
