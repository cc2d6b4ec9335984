"""What the name of a JSON key or a column header says about what it holds.

Names are compared in lower case, by their letters and digits alone. In each list, earlier ones are preferred.
"""

import re
from collections.abc import Iterable, Sequence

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
# Vague names: the output in one file, the gold text or the source in the next.
OUTPUTS = ("translation", "output", "outputs", "sys", "asr", "response", "responses", "completion")
_TARGET_TEXTS = ("target", "tgt", "trg", "targets", "targettext", "tgttext")
TARGETS = (*_TARGET_TEXTS, "expected", "expectedoutput", "label", "labels")
TRANSCRIPTS = ("transcript", "transcription", "text", "sentence")
SUMMARIES = ("summary", "highlights", "caption", "captions")
ANSWERS = ("answer", "answers", "answerstext")
MAIN_TEXTS = (*OUTPUTS, *_TARGET_TEXTS, *TRANSCRIPTS, *SUMMARIES, "segment")

SOURCES = ("src", "source", "sourcetext", "srctext", "sourcesentence", "original", "input", "article")
IDS = ("customid", "id", "uttid", "utteranceid", "utt", "uid", "sampleid", "exampleid", "imageid", "key")
SEGMENT_IDS = ("globalsegid", "segid", "segmentid", "sentid", "sentenceid", "idx", "index")
DOCUMENTS = ("doc", "docid", "documentid")
RECORDINGS = ("audiofilepath", "audiopath", "audiofile", "audio", "wav")
ROW_INDEX = "Unnamed: 0"  # as pandas calls the first column, which it writes without a header
FILES = ("filename", "file", "filepath", "path", "name")  # shown, and joined by only where they are unique
SPEAKERS = ("speaker", "speakerid", "spk", "spkid", "clientid")
SYSTEMS = ("system", "systemname", "systemid", "sysname")
_KNOWN = {*MAIN_TEXTS, *SOURCES, *IDS, *SEGMENT_IDS, *SYSTEMS}

_PROMPTS = {"prompt", "instruction", "instructions", "question", "query", "history", "document"}
_PARTS = {"segments", "chunks", "words", "tokens", "spans"}  # of the text itself
_REMARKS = {
    *("comment", "comments", "note", "notes", "remark", "remarks", "context", "description", "explanation"),
    *("title", "topic", "domain", "genre", "category", "severity", "status", "state", "error", "location"),
    *("author", "translator", "rater", "annotator", "reviewer", "feedback", "reason"),
    *("language", "date", "url", "metadata", "meta"),
    *DOCUMENTS,
    *RECORDINGS,
    *FILES,
}
# With one of these, a `question` or a `title` is what a model made.
_MADE = {"generated", "gen", "pred", "predicted", "prediction", "hyp", "output", "rewritten", "translated"}
_IDENTIFYING = {"id", "ids", "idx", "index", "key", "no", "nr", "num", "number", "line", "row", "unnamed"}
_MEASURES = re.compile(r"len|length|count|size|tokens|words|chars|score|duration|time|rank|errors|ms|frames")
_LISTED = 30
_LONGEST_NAME = 200


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def listed(names: Sequence[str]) -> str:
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
    return _ends_with(name, _PROMPTS) or plain(name.partition(".")[0]) in _PARTS


def suggests_output(name: str) -> bool:
    """Whether a name ends as `gpt_output` and `beam_hyp` do."""
    last = "".join(_words(name)[-1:])
    return is_hypothesis(last) or last in ("output", "outputs", "response", "completion")


def is_remark(name: str) -> bool:
    return _ends_with(name, _REMARKS) or plain(name) in _REMARKS


def _ends_with(name: str, endings: set[str]) -> bool:
    words = _words(name)
    return bool(words) and words[-1] in endings and _MADE.isdisjoint(words)


def is_identifying(name: str) -> bool:
    return bool(_IDENTIFYING.intersection(_words(name))) or plain(name).endswith(("id", "idx"))


def is_measure(name: str) -> bool:
    return any(map(_MEASURES.fullmatch, _words(name)))


def is_mqm(names: Iterable[str]) -> bool:
    """WMT's layout of error annotations: a row for each error, which is marked with `<v>` in the text."""
    return {"source", "target", "category", "severity"} <= set(map(plain, names))


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())
