"""The optional steps of TER's own tokeniser, as rewrites that keep offsets."""

import re
from collections.abc import Iterator

from hypref.text.rewrites import Change, Rewrite, removing, replacing

_ASIAN_PUNCTUATION = "、。〈-】〔-〟・｡-･．，？：；！＂（）"
_ASIAN_CHARACTERS = "\u2e80-\u2eff\u31c0-\u31ef\u3200-\u4dbf\u4e00-\u9fff\uf900-\ufaff\ufe30-\ufe4f"


def _spacing(*rules: tuple[str, str]) -> Rewrite:
    """For rules that only add spaces. Each added space counts as part of the character after it."""

    def apply(text: str) -> str:
        text = f" {text} "
        for pattern, spaced in rules:
            text = re.sub(pattern, spaced, text)
        return text

    def changes(text: str) -> Iterator[Change]:
        spaced, done = apply(text), 0
        for index, character in enumerate(text):
            end = spaced.index(character, done) + 1
            yield index, index + 1, end - done
            done = end

    return Rewrite(lambda text: apply(text) if text else text, changes)


_NORMALIZE = (
    replacing("\n-", ""),
    replacing("\n", " "),
    replacing("&quot;", '"'),
    replacing("&amp;", "&"),
    replacing("&lt;", "<"),
    replacing("&gt;", ">"),
    _spacing(
        (r"""[!"#$%&()*+/:;<=>?@\[\\\]^_`{|}~]""", r" \g<0> "),
        (r"(?='s )", " "),
        (r"([^0-9])([.,])", r"\1 \2 "),
        (r"([.,])([^0-9])", r" \1 \2"),
        (r"(?<=[0-9])-", " - "),
    ),
)
_SPLIT_ASIAN = _spacing((f"[{_ASIAN_CHARACTERS}{_ASIAN_PUNCTUATION}]", r" \g<0> "))
_PLAIN_SPACES = Rewrite(lambda text: re.sub(r"\s", " ", text), lambda text: ())


def tercom_rewrites(normalized: bool, no_punct: bool, asian_support: bool) -> tuple[Rewrite, ...]:
    rewrites: list[Rewrite] = []
    if normalized:
        rewrites += [*_NORMALIZE, *[_SPLIT_ASIAN] * asian_support, _PLAIN_SPACES]
    if no_punct:
        rewrites.append(removing(f'[!"(),.:;?{_ASIAN_PUNCTUATION * asian_support}]'))
    return tuple(rewrites)
