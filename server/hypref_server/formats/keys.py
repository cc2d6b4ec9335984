"""Which JSON key or column header holds which side."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from hypref_server.errors import InputError, SystemChoiceError
from hypref_server.formats.model import HYPOTHESIS, MAX_REFERENCES, Record
from hypref_server.formats.segments import ReadOptions, Role

# Names are compared in lower case, by their letters and digits alone. Earlier ones are preferred.
_ENDING = "(?:text|sentence|translation|summary|caption|transcript|transcription|output|answer)?"
_HYPOTHESIS = re.compile(
    f"(?:hyps?|hypos?|hypothes[ie]s|preds?|predictions?|predicted|mt|cand|candidates?|generated|draft){_ENDING}"
    "|machinetranslation|(?:system|sys|model|asr)output|generation"
)
_REFERENCE = re.compile(
    f"(?:refs?|references?|gold|groundtruth){_ENDING}|truth|pe|postedit(?:ed)?|humantranslation"
)
_LABELLED = re.compile(r"(?i)\s*(hyp|hypothesis|pred|prediction|mt|ref|reference)[\W_]*(\d+|[a-f])[\W_]*")
_OUTPUTS = ("translation", "output", "sys", "asr", "response")
_TARGETS = ("target", "tgt", "trg", "targets", "targettext", "expected", "expectedoutput", "label", "labels")
_TRANSCRIPTS = ("transcript", "transcription", "text", "sentence")
_SUMMARIES = ("summary", "highlights", "caption", "captions")
_MAIN_TEXTS = (*_OUTPUTS, *_TARGETS[:5], *_TRANSCRIPTS, *_SUMMARIES, "segment")
_SOURCES = ("src", "source", "sourcetext", "srctext", "sourcesentence", "original", "input", "article")
_IDS = ("id", "uttid", "utteranceid", "utt", "uid", "sampleid", "exampleid", "imageid", "key")
_SEGMENT_IDS = ("globalsegid", "segid", "segmentid", "sentid", "sentenceid", "idx", "index")
_DOCUMENTS = ("doc", "docid", "documentid")
_RECORDINGS = ("audiofilepath", "audiopath", "audiofile", "audio", "wav")
_FILES = ("filename", "file", "filepath", "path", "name")  # shown, and joined by only where they are unique
_SPEAKERS = ("speaker", "speakerid", "spk", "spkid", "clientid")
_SYSTEMS = ("system", "systemname", "systemid", "sysname")
_KNOWN = {*_MAIN_TEXTS, *_SOURCES, *_IDS, *_SEGMENT_IDS, *_SYSTEMS}
_LISTED = 30
_LONGEST_NAME = 200
_PROSE = r"\S\s+[^\s\d]|[\u0e00-\u0eff\u3040-\u9fff]{2}"  # so large a class is compiled only if it is needed


class Keys(NamedTuple):
    """Names as the file writes them."""

    hypothesis: str | None
    references: tuple[str, ...]
    source: str | None
    id: tuple[str, ...]  # its parts
    keyed: bool
    speaker: str | None
    system: str | None
    profile: str
    notices: tuple[str, ...]

    def label(self, reference: str) -> str:
        """Of one of several references: `A` for `ref_A`, if that tells it from the others."""
        return _labels(self.references)[reference]


@lru_cache(maxsize=16)
def _labels(names: tuple[str, ...]) -> dict[str, str]:
    labels = [found[2] if (found := _LABELLED.fullmatch(name)) else name for name in names]
    return dict(zip(names, labels if len(set(labels)) == len(names) else names, strict=True))


def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name).lower()


def known(names: Iterable[str], options: ReadOptions) -> int:
    """How many of these names mean something."""
    wanted = _KNOWN.union(plain(name) for names in options.keys.values() for name in names) - {""}
    short = (name for name in set(names) if len(name) <= _LONGEST_NAME)
    return sum(plain(name) in wanted or _is_hypothesis(name) or _is_reference(name) for name in short)


def _is_hypothesis(name: str) -> bool:
    labelled = _LABELLED.fullmatch(name)
    return bool(_HYPOTHESIS.fullmatch(plain(labelled[1] if labelled else name)))


def _is_reference(name: str) -> bool:
    labelled = _LABELLED.fullmatch(name)
    return bool(_REFERENCE.fullmatch(plain(labelled[1] if labelled else name)))


class _Names:
    def __init__(self, names: Sequence[str], options: ReadOptions, noun: str) -> None:
        self.all, self._options, self._noun = names, options, noun
        self._by_plain = {plain(name): name for name in reversed(names) if plain(name)}

    def first(self, wanted: Iterable[str], besides: Sequence[str | None] = ()) -> str | None:
        return next((name for name in map(self._by_plain.get, wanted) if name and name not in besides), None)

    def _find(self, name: str) -> str | None:
        return name if name in self.all else self._by_plain.get(plain(name))

    def configured(self, key: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self._find, self._options.keys.get(key, ())))))

    def absent(self, key: str) -> list[str]:
        return [name for name in self._options.keys.get(key, ()) if not self._find(name)]

    def lacking(self, key: str) -> InputError:
        noun, absent = self._noun, self.absent(key)
        present = f"Its {noun}s are {listed(self.all)}." if self.all else f"It has no {noun}s with text."
        if absent:
            return InputError(f"No {noun} is named {listed(absent)}, as `keys.{key}` asks. {present}")
        header = (
            "" if noun == "key" else " If that is its first row of data, add a header such as id, hyp, ref."
        )
        return InputError(f"No {noun} for the {key} was found. {present} Name one with `keys.{key}`.{header}")


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{name if len(name) <= 60 else name[:60] + "…"}"' for name in names[:_LISTED])
    return shown + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def choose_keys(all_names: Sequence[str], role: Role, options: ReadOptions, noun: str) -> Keys:
    """For a file that is used as `role`. `noun` is `key` or `column`, for messages."""
    names = _Names(all_names, options, noun)
    hypothesis, references, source = _sides(names, role, options)
    if len(references) > MAX_REFERENCES:
        raise InputError(f"There are more than {MAX_REFERENCES} reference {noun}s, which is the limit.")
    speech, texts = _is_speech(names), (hypothesis, *references, source)
    # A recording may have several segments, so its path is trusted only where two files must be joined.
    by_recording = not (hypothesis and references) and not names.first(["offset"])
    ids, recording = _id(names, options), names.first(_RECORDINGS)
    absent = names.absent("references") if names.configured("references") else []
    return Keys(
        hypothesis,
        tuple(references),
        source,
        tuple(ids or filter(None, [recording or names.first(_FILES, besides=texts)])),
        keyed=bool(ids or (recording and by_recording)),
        speaker=names.first(_SPEAKERS, besides=texts),
        system=names.first(_SYSTEMS, besides=texts),
        profile="transcript" if speech else "caption" if names.first(["imageid"]) else "translation",
        notices=(f"No {noun} is named {listed(absent)}, as `keys.references` asks.",) if absent else (),
    )


def _is_speech(names: _Names) -> bool:
    return bool(names.first([*_RECORDINGS, "transcript", "transcription"]))


def _sides(names: _Names, role: Role, options: ReadOptions) -> tuple[str | None, list[str], str | None]:
    chosen = names.configured("hypothesis")[:1]
    references = [name for name in names.configured("references") if name not in chosen]
    source = next((name for name in names.configured("source") if name not in (*chosen, *references)), None)
    free = _Names([name for name in names.all if name not in (source, *references)], options, "")
    drafts = chosen or list(filter(_is_hypothesis, free.all))
    main = drafts[0] if drafts else free.first(_MAIN_TEXTS)
    if not options.keys.get("references"):
        references = [name for name in _references(free, main, bool(drafts)) if name not in drafts]
    if not options.keys.get("source"):
        source = free.first(_SOURCES, besides=(main, *references))
    if role == "hypothesis":
        if not main or (options.keys.get("hypothesis") and not names.configured("hypothesis")):
            raise names.lacking("hypothesis")
        return _one_draft(drafts, options) or main, references, source
    key, own = ("references", references) if role == "reference" else ("source", [source] if source else [])
    if not own and (not main or (options.keys.get(key) and not names.configured("hypothesis"))):
        raise names.lacking(key)
    own = own or [_one_draft(drafts, options) or main or ""]
    return (None, own, source) if role == "reference" else (None, [], own[0])


def _references(names: _Names, main: str | None, surely_draft: bool) -> list[str]:
    named = list(filter(_is_reference, names.all))
    if named or not main:
        return named
    wanted: Sequence[str] = ()
    if surely_draft:  # beside a machine translation, `text` is as likely to be the source
        spoken = _is_speech(names) or plain(main) == "predtext"
        wanted = (*_TARGETS, *_SUMMARIES, *(_TRANSCRIPTS if spoken else ()))
    elif plain(main) in _OUTPUTS:
        wanted = _TARGETS
    return list(filter(None, [names.first(wanted)]))


def _one_draft(drafts: Sequence[str], options: ReadOptions) -> str | None:
    if len(drafts) > 1 and options.system not in drafts:
        choice = "Choose one with --system or `keys.hypothesis`."
        raise SystemChoiceError(f"It holds several hypotheses: {listed(drafts)}. {choice}", drafts)
    return options.system if len(drafts) > 1 else None


def _id(names: _Names, options: ReadOptions) -> list[str]:
    if found := names.configured("id") or list(filter(None, [names.first(_IDS)])):
        return found
    if segment := names.first(_SEGMENT_IDS):
        # Segments are often counted within their document, though not in the WMT MQM layout.
        document = None if is_mqm(names.all) else names.first(_DOCUMENTS)
        return [document, segment] if document else [segment]
    if options.keys.get("id"):
        raise names.lacking("id")
    return []


def is_mqm(names: Iterable[str]) -> bool:
    """WMT's layout of error annotations: a row for each error, which is marked with `<v>` in the text."""
    return {"source", "target", "category", "severity"} <= set(map(plain, names))


def draft_roles(keys: Keys, options: ReadOptions, sample: Sequence[Record]) -> frozenset[Role]:
    """The sides that a file holds, if these names and texts say that it is a draft and not other data."""
    name = keys.hypothesis or ""
    named = _is_hypothesis(name)
    translated = keys.source and (plain(name) == "translation" or (plain(name) == "target" and keys.system))
    referenced = keys.references and plain(name) in (*_OUTPUTS, *_TARGETS)
    references = [column for row in sample for column in row if column[0] == "reference"]
    # A classifier's predictions are labels, and the "hypothesis" of inference data has labels beside it.
    columns = [HYPOTHESIS, *references[:1]] if plain(name) == "hypothesis" else [HYPOTHESIS]
    prose = all(
        any(re.search(_PROSE, row[column].text) for row in sample if column in row) for column in columns
    )
    if not options.keys.get("hypothesis") and not ((named or translated or referenced) and prose):
        return frozenset()
    held: dict[Role, object] = {"hypothesis": True, "reference": keys.references, "source": keys.source}
    return frozenset(role for role, present in held.items() if present)


def glance_options(names: Sequence[str], options: ReadOptions) -> ReadOptions:
    """Options under which a file of several hypotheses shows its sides, before the user has chosen one."""
    return ReadOptions(next(filter(_is_hypothesis, names), None), options.keys)
