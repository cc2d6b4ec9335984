"""`subword`: what a model's tokeniser leaves behind."""

import re
from collections.abc import Iterable, Iterator

from hypref.text.excerpts import quote
from hypref_server.checks.base import Finding, ScoredSegment
from hypref_server.checks.reading.columns import Signs
from hypref_server.checks.screening import SegmentColumns, screened_by

_FIRST_SIGN = r"[@▁\#Ġ<￭\[⁇\ufffd_&]"
_FIRST_SIGNS = Signs(re.compile(_FIRST_SIGN))
_DEBRIS = re.compile(
    f"(?={_FIRST_SIGN})"
    r""" (?:
      (?P<joint> @@ | ▁ | (?<!\#)\#\#(?=\w) | Ġ | </w> | ￭ | @[-,.]@ )
    | (?P<unknown> <unk> | <UNK> | \[UNK\] | ⁇ | \ufffd | <0x[0-9A-F]{2}> )
    | (?P<control> </?s> | <(?:pad|eos|bos|mask|blank|extra_id_\d{1,3}|(?:start|end)_of_turn)>
        | \[(?:CLS|SEP|PAD|MASK|/?INST)\] | <\|\w{1,30}\|> | __[a-z]{2,3}_[A-Z][a-z]{3}__ )
    | (?P<escape> &(?:apos|quot|\#91|\#93|\#124); ))""",
    re.VERBOSE,
)
_MEANINGS = {
    "joint": "is a subword mark: the pieces were not joined",
    "unknown": "stands for something that the model could not write",
    "control": "is a model's control token",
    "escape": "is a tokeniser's escape",
}
_MALTESE = re.compile("[ġħĦżċ]|\\b[Ii]l-")  # where Ġ is a letter
_PLACEHOLDER_END = re.compile(r"#\w{1,30}$")


def _with_first_signs(columns: SegmentColumns) -> Iterable[int]:
    return columns.hypotheses.having(_FIRST_SIGNS)


@screened_by(_with_first_signs)
def check_subword(scored: ScoredSegment) -> Iterator[Finding]:
    """Reports each kind of subword mark or model token once, at its first place."""
    by_mark: dict[str, list[re.Match[str]]] = {}
    for match in _DEBRIS.finditer(scored.segment.hypothesis):
        by_mark.setdefault(match[0], []).append(match)
    for mark, (first, *others) in by_mark.items():
        if not _is_expected(first, scored):
            more = f" ({len(others) + 1:,} in this line)" if others else ""
            message = f"{quote(mark)} {_MEANINGS[first.lastgroup or '']}{more}."
            yield Finding("subword", "warning", message, *first.span(), subject=mark)


def is_debris(text: str) -> bool:
    return _DEBRIS.fullmatch(text) is not None


def _is_expected(match: re.Match[str], scored: ScoredSegment) -> bool:
    mark, joint = match[0], match.lastgroup == "joint"
    if joint and "subwords" in scored.context.scorer.setup.rules.normalize:
        return True
    if mark == "##" and _PLACEHOLDER_END.search(match.string[max(0, match.start() - 31) : match.start()]):
        return True
    # A source in pieces, or with unknown words, is a model's input, and no excuse for such output.
    from_model = joint or match.lastgroup == "unknown"
    texts = [partner.text for partner in (from_model and scored.references) or scored.partners]
    if mark == "Ġ" and any(map(_MALTESE.search, (match.string, *texts))):
        return True
    return any(mark in text.replace("<<unk>>", "") for text in texts)  # fairseq's, which matches nothing
