"""Which JSON key or column header holds which side."""

from collections.abc import Iterable, Sequence
from functools import lru_cache

from hypref_server.errors import InputError, KeyChoiceError, SystemChoiceError
from hypref_server.formats import key_names as vocabulary
from hypref_server.formats.base import MAX_REFERENCES
from hypref_server.formats.key_names import is_hypothesis, is_reference, listed, plain
from hypref_server.formats.key_values import (
    Sample,
    are_alternatives,
    are_log_likelihoods,
    are_short_answers,
    are_words,
    could_identify,
    is_label,
    is_numeric,
    is_prose,
    is_system_name,
    resemble,
)
from hypref_server.formats.segments import Keys, ReadOptions, Role

_SETTINGS: dict[Role, str] = {"hypothesis": "hypothesis", "reference": "references", "source": "source"}
_WITHIN_DOCUMENT = ("docsegid", "docid")  # in WMT's MQM layouts
_MOST_IDENTIFIERS = 20
_HEADER_ADVICE = "add a header such as id, hyp, ref."


class _KeySample:
    """A file's keys or headers, with a sample of their values and what the settings ask for."""

    def __init__(self, names: Sequence[str], options: ReadOptions, noun: str, sample: Sample) -> None:
        self.all, self.options, self.noun, self._sample = names, options, noun, sample
        self._by_plain = {plain(name): name for name in reversed(names) if plain(name)}

    def without(self, taken: Iterable[str | None]) -> "_KeySample":
        gone = set(taken)
        kept = [name for name in self.all if name not in gone]
        return _KeySample(kept, self.options, self.noun, self._sample)

    def values(self, name: str | None) -> Sequence[str]:
        return self._sample.get(name or "", ())

    def first(self, wanted: Iterable[str]) -> str | None:
        return next(filter(None, map(self._by_plain.get, wanted)), None)

    def firsts(self, *groups: Iterable[str]) -> list[str]:
        """The `first` of each of these groups of names that has one."""
        return list(filter(None, map(self.first, groups)))

    def find(self, name: str) -> str | None:
        return name if name in self.all else self._by_plain.get(plain(name))

    def configured(self, key: str) -> list[str]:
        return list(dict.fromkeys(filter(None, map(self.find, self.options.keys.get(key, ())))))

    def absent(self, key: str) -> list[str]:
        return [name for name in self.options.keys.get(key, ()) if not self.find(name)]

    def texts(self) -> list[str]:
        """The names that a side could be under."""
        return [name for name in self.all if not is_numeric(self.values(name))]

    def lacking(self, key: str) -> InputError:
        noun, absent = self.noun, self.absent(key)
        present = f"Its {noun}s are {listed(self.all)}." if self.all else f"It has no {noun}s with text."
        free = self.without(name for side in self.options.keys for name in self.configured(side))
        candidates = sorted(free.texts(), key=lambda name: not is_prose(self.values(name)))
        if absent:
            message = f"No {noun} is named {listed(absent)}, as `keys.{key}` asks. {present}"
        elif noun == "column" and any(len(name.split()) > 3 or name.isdigit() for name in self.all):
            return InputError(
                f"Its first row, {listed(self.all)}, is no header that hypref knows: {_HEADER_ADVICE}"
            )
        elif not candidates:
            return InputError(f"No {noun} for the {key} was found. {present}")
        else:
            header = f" If that is its first row of data, {_HEADER_ADVICE}" if noun == "column" else ""
            message = f"No {noun} for the {key} was found. {present} Name one with `keys.{key}`.{header}"
        return KeyChoiceError(message, key, candidates)


def choose_keys(
    all_names: Sequence[str], role: Role, options: ReadOptions, noun: str, sample: Sample | None = None
) -> Keys:
    """The keys of a file that is used as `role`. `noun` is `key` or `column`, for messages."""
    names = _KeySample(all_names, options, noun, sample or {})
    hypothesis, references, source = _sides(names, role)
    if len(references) > MAX_REFERENCES:
        raise InputError(f"There are more than {MAX_REFERENCES} reference {noun}s, which is the limit.")
    others = names.without([hypothesis, *references, source])
    # A recording may have several segments, so its path is trusted only where two files must be joined.
    by_recording = not (hypothesis and references) and not names.first(["offset"])
    ids, recording = _id(names), names.first(vocabulary.RECORDINGS)
    shown = [recording or others.first(vocabulary.FILES)] if options.keys.get("id") != () else []
    absent = names.absent("references") if names.configured("references") else []
    identifiers = [name for name in names.without([hypothesis, *references]).all if _identifies(names, name)]
    written_profile = "caption" if names.first(["imageid"]) else "translation"
    return Keys(
        hypothesis,
        tuple(references),
        source,
        tuple(ids or filter(None, shown)),
        keyed=bool(ids or (recording and by_recording)),
        speaker=others.first(vocabulary.SPEAKERS),
        system=_system(others),
        profile="transcript" if _is_speech(names) else written_profile,
        notices=(f"No {noun} is named {listed(absent)}, as `keys.references` asks.",) if absent else (),
        unexplained=tuple(_unexplained(others, hypothesis)) if hypothesis and not references else (),
        identifiers=tuple(identifiers[:_MOST_IDENTIFIERS]),
    )


def _is_speech(names: _KeySample) -> bool:
    return bool(names.first([*vocabulary.RECORDINGS, "transcript", "transcription"]))


def _system(names: _KeySample) -> str | None:
    # The harness writes each document once for each way of filtering its answer.
    name = "filter" if {"filter", "resps"} <= set(names.all) else names.first(vocabulary.SYSTEMS)
    return name if is_system_name(names.values(name)) else None


def _identifies(names: _KeySample, name: str) -> bool:
    values = names.values(name)
    return bool(values) and could_identify(values) and not vocabulary.is_measure(name)


def _sides(names: _KeySample, role: Role) -> tuple[str | None, list[str], str | None]:
    """The keys of the hypothesis, the references and the source."""
    wanted = names.options.keys
    chosen = names.configured("hypothesis")[:1]
    references = [name for name in names.configured("references") if name not in chosen]
    source = next((name for name in names.configured("source") if name not in (*chosen, *references)), None)
    free = names.without([source, *references])
    drafts = chosen or _drafts(free)
    main = drafts[0] if drafts else free.first(vocabulary.MAIN_TEXTS)
    if not wanted.get("references"):
        references = _references(free.without(drafts), main, bool(drafts))
        if role == "hypothesis" and names.options.own_references and len(references) == 1:
            _doubt_reference(free, references[0], drafts or [main or ""])
    if not wanted.get("source"):
        source = free.without([main, *references]).first(vocabulary.SOURCES)
    key = _SETTINGS[role]
    own = {"hypothesis": [], "reference": references, "source": [source] if source else []}[role]
    if not own:
        if not main or (wanted.get(key) and not chosen):
            raise names.lacking(key)
        own = [_one_draft(drafts, names.options) or main]
        if not chosen and not _surely_holds(names, own[0], role, is_draft=bool(drafts)):
            _refuse_rivals(names.without([source, *references, *drafts]), own[0], role)
    if role == "hypothesis":
        return own[0], references, source
    return (None, own, source) if role == "reference" else (None, [], own[0])


def _drafts(names: _KeySample) -> list[str]:
    """The keys that surely hold outputs. `--system` may name any."""
    named = list(filter(is_hypothesis, names.all))
    if names.first(["premise"]):  # inference data
        named = [name for name in named if plain(name) != "hypothesis"]
    gold = (name for name in names.all if is_reference(name) or plain(name) in vocabulary.ANSWERS)
    # Beside text a number is a model's score, unless the right answers are numbers too.
    if any(map(is_prose, map(names.values, names.all))) and not any(map(is_numeric, map(names.values, gold))):
        named = [name for name in named if not is_numeric(names.values(name))] or (
            [] if names.first(vocabulary.MAIN_TEXTS) else named
        )
    harness = [name for name in vocabulary.HARNESS_OUTPUTS if name in names.all]  # may answer with a number
    if harness and are_log_likelihoods(names.values(harness[0])):
        raise InputError(f'"{harness[0]}" holds log-likelihoods: this task made the model write no text.')
    if named and all(map(vocabulary.is_first_pass, named)):
        revisions = filter(vocabulary.suggests_revision, names.without(named).all)
        named += [name for name in revisions if resemble(names.values(name), names.values(named[0]))]
    drafts = named or vocabulary.tool_outputs([*dict.fromkeys([*harness, *names.texts()])])
    wanted = None if _system(names) else names.options.system and names.find(names.options.system)
    return [wanted, *drafts] if wanted and wanted not in drafts else drafts


def _one_draft(drafts: Sequence[str], options: ReadOptions) -> str | None:
    wanted = next((name for name in drafts if plain(name) == plain(options.system or "")), None)
    if len(drafts) > 1 and not wanted:
        choice = "Choose one with --system or `keys.hypothesis`."
        raise SystemChoiceError(f"It holds several hypotheses: {listed(drafts)}. {choice}", drafts)
    return options.system if options.system in drafts else wanted


def _references(names: _KeySample, main: str | None, surely_draft: bool) -> list[str]:
    named = list(filter(is_reference, names.all))
    if named or not main:
        return named
    wanted: Sequence[str] = ()
    if surely_draft:  # beside a machine translation, `text` is as likely to be the source
        spoken = vocabulary.TRANSCRIPTS if _is_speech(names) or plain(main).startswith("predtext") else ()
        wanted = (*vocabulary.TARGETS, *vocabulary.SUMMARIES, *spoken, *vocabulary.ANSWERS)
    elif plain(main) in vocabulary.OUTPUTS:
        wanted = vocabulary.TARGETS
    # A class's number is no reference.
    if is_prose(names.values(main)) and main not in vocabulary.HARNESS_OUTPUTS:
        names = names.without(name for name in names.all if is_numeric(names.values(name)))
    return names.firsts(wanted)


def _surely_holds(names: _KeySample, name: str, role: Role, is_draft: bool) -> bool:
    """Whether a key holds the side for a role, whatever other text the records have."""
    if role == "reference":
        is_transcript = _is_speech(names) and plain(name) in vocabulary.TRANSCRIPTS
        return plain(name) in vocabulary.TARGETS or (is_transcript and not _translations(names, name))
    return is_draft if role == "hypothesis" else False


def _translations(names: _KeySample, transcript: str) -> list[str]:
    """The keys that make a transcript the source, as in CoVoST and in Canary's manifests."""
    found = names.firsts(*([name] for name in ("translation", *vocabulary.ANSWERS)))
    spoken = names.values(transcript)
    return [name for name in found if is_prose(names.values(name)) and names.values(name) != spoken]


def _doubt_reference(names: _KeySample, reference: str, drafts: Sequence[str]) -> None:
    """Asks which key is the reference, if the one named so may hold the source, a class or a code."""
    others = names.without([reference, *drafts])
    own, output = names.values(reference), names.values(drafts[0])
    rivals = _translations(names, reference) if plain(reference) in vocabulary.TRANSCRIPTS else []
    if _are_sentences(output) and not _are_sentences(own):
        rivals += [name for name in _unexplained(others, drafts[0]) if resemble(names.values(name), output)]
    if rivals := [name for name in dict.fromkeys(rivals) if name not in drafts]:
        raise _which(names, [*rivals, reference], "reference")


def _are_sentences(values: Sequence[str]) -> bool:
    return is_prose(values) and not is_label(values)


def _refuse_rivals(names: _KeySample, vague: str, role: Role) -> None:
    rivals = _unexplained(names.without([vague]), vague)
    if role == "hypothesis" and plain(vague) in vocabulary.OUTPUTS[1:]:  # beside `output`, these are inputs
        rivals = [name for name in rivals if plain(name) not in (*vocabulary.TRANSCRIPTS, "messagescontent")]
    if rivals:
        raise _which(names, [*rivals, vague], role)


def _which(names: _KeySample, candidates: list[str], role: Role) -> KeyChoiceError:
    key = _SETTINGS[role]
    also = ", and the reference, if it is there too, with `keys.references`" if role == "hypothesis" else ""
    message = f"Which {names.noun} holds the {role}? It could be {listed(candidates)}."
    return KeyChoiceError(f"{message} Name it with `keys.{key}`{also}.", key, candidates)


def _unexplained(names: _KeySample, main: str) -> list[str]:
    """The keys that hold text for which neither their name nor their values give a reason."""
    roles = (*vocabulary.IDS, *vocabulary.SEGMENT_IDS, *vocabulary.SPEAKERS, *vocabulary.RECORDINGS)
    names = names.without([_system(names), *names.configured("id")])

    def is_text(name: str) -> bool:
        values = names.values(name)
        if plain(name) in roles or vocabulary.is_prompt_or_part(name):
            return False
        if vocabulary.suggests_output(name) and not is_numeric(values):  # a failed run's may be empty
            return True
        is_system_prompt = plain(name) == "system" and len(set(values)) == 1
        explained = vocabulary.is_remark(name) or is_label(values) or is_system_prompt
        if not vocabulary.is_remark(name) and are_short_answers(values, names.values(main)):
            return not (vocabulary.is_identifying(name) or vocabulary.is_measure(name))
        return resemble(values, names.values(main)) or (is_prose(values) and not explained)

    return sorted(
        filter(is_text, names.all), key=lambda name: not resemble(names.values(name), names.values(main))
    )


def _id(names: _KeySample) -> list[str]:
    wanted = names.options.keys.get("id")
    if wanted == ():
        return []
    if found := names.configured("id") or names.firsts(vocabulary.IDS):
        return found
    if vocabulary.is_mqm(names.all):
        return _mqm_id(names)
    if segment := names.first(vocabulary.SEGMENT_IDS):  # often counted within its document
        return [*names.firsts(vocabulary.DOCUMENTS), segment]
    if {"doc_id", "resps"} <= set(names.all):  # the harness calls each segment a document
        return ["doc_id"]
    if wanted:
        raise names.lacking("id")
    return []


def mqm_place(all_names: Sequence[str]) -> list[str]:
    """The columns of WMT's MQM layout that give a segment's document and its number there."""
    found = _KeySample(all_names, ReadOptions(), "column", {}).firsts(["doc"], _WITHIN_DOCUMENT)
    return found if len(found) == 2 else []


def _mqm_id(names: _KeySample) -> list[str]:
    """The number across documents, unless the tool that wrote the file has left that the same in all rows."""
    segment, place = names.first(vocabulary.SEGMENT_IDS), mqm_place(names.all)
    rows = set(zip(*map(names.values, [segment, *place]), strict=True)) if segment else set()
    return [segment] if segment and len({row[0] for row in rows}) == len(rows) else place


def check_lists(keys: Keys, name: str, lists: Sequence[Sequence[str]], named: bool = True) -> Keys:
    """Refuses a side's lists unless each item is a whole text; the keys gain a notice if some go unscored."""
    if are_words(lists):
        raise InputError(f'"{name}" holds lists of words, not texts. Join each list into one string.')
    if name != keys.hypothesis or all(len(each) < 2 for each in lists):
        return keys
    if not vocabulary.tool_outputs([name]):
        if len(lists) == 1:
            advice = "Write one record for each segment."
            raise InputError(f'It is a single record whose "{name}" is a list. {advice}')
        if not are_alternatives(lists, named):
            advice = "Join the parts of each output into one string."
            raise InputError(f'"{name}" holds lists of unlike texts, so they are no n-best lists. {advice}')
    notice = f'Where "{name}" is a list, only its first item is scored.'
    return keys._replace(notices=(*keys.notices, notice))


def reference_label(keys: Keys, name: str) -> str:
    """The label of one of several references: `A` for `ref_A`, if that tells it from the others."""
    return _labels(keys.references)[name]


@lru_cache(maxsize=16)
def _labels(names: tuple[str, ...]) -> dict[str, str]:
    labels = [found[2] if (found := vocabulary.LABELLED.fullmatch(name)) else name for name in names]
    return dict(zip(names, labels if len(set(labels)) == len(names) else names, strict=True))


def draft_roles(sample: Sample, options: ReadOptions) -> frozenset[Role]:
    """The sides that a file holds, if its first records say that it is a draft and not other data."""
    names = _KeySample(list(sample), options, "key", sample)
    try:  # a file of several hypotheses shows its sides before the user has chosen one
        drafts = _drafts(names)
        any_draft = ReadOptions(next(iter(drafts), None), options.keys)
        keys = choose_keys(names.all, "hypothesis", any_draft, "key", sample)
    except KeyChoiceError as choice:
        # Two versions of one text are an output and its reference, though the user must say which is which.
        *rivals, vague = choice.candidates or [""]
        if drafts and rivals:  # only its reference is in doubt
            return frozenset({"hypothesis", "reference"})
        paired = plain(vague) in vocabulary.MAIN_TEXTS and any(
            resemble(sample[each], sample[vague]) for each in rivals
        )
        return frozenset({"hypothesis", "reference"} if paired and is_prose(sample[vague]) else ())
    except InputError:
        return frozenset()
    name = keys.hypothesis or ""
    translated = keys.source and (plain(name) == "translation" or (plain(name) == "target" and keys.system))
    referenced = keys.references and plain(name) in (*vocabulary.OUTPUTS, *vocabulary.TARGETS)
    is_named = drafts or translated or referenced
    if not options.keys.get("hypothesis") and not (is_named and _holds_prose(names, keys)):
        return frozenset()
    held: dict[Role, object] = {"hypothesis": True, "reference": keys.references, "source": keys.source}
    return frozenset(role for role, present in held.items() if present)


def _holds_prose(names: _KeySample, keys: Keys) -> bool:
    """Whether a draft is text. A classifier's predictions are labels, as are those beside inference data."""
    own, beside = names.values(keys.hypothesis), keys.references[:1] or names.firsts(["label"])
    if plain(keys.hypothesis or "") == "hypothesis" and not all(map(is_prose, map(names.values, beside))):
        return False
    if not own or any(map(str.strip, own)):
        return is_prose(own)
    # One that is yet to be written is judged by its source and its references, if the file has any.
    partners = [names.values(name) for name in (keys.source, *keys.references) if name]
    return not partners or any(map(is_prose, partners))
