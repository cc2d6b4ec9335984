"""What a kind of text is scored and checked by, where the user has not said."""

from collections.abc import Mapping
from typing import NamedTuple

from hypref.metrics import DEFAULT_METRICS
from hypref.options import Options

_EDITS = ("substitution", "insertion", "deletion")
_FAITHFULNESS = ("truncated", "untranslated", "number", "placeholder", "reordering")


class Profile(NamedTuple):
    metrics: tuple[str, ...]
    off: tuple[str, ...]  # codes of findings


PROFILES: Mapping[str, Profile] = {
    "translation": Profile(DEFAULT_METRICS, _EDITS),
    "transcript": Profile(("wer", "wer-norm"), _FAITHFULNESS),  # each of these would be an edit too
    "summary": Profile(("rouge1", "rouge2", "rougeL", "rougeLsum"), (*_EDITS, *_FAITHFULNESS)),
    "caption": Profile(("bleu", "meteor", "rougeL", "cider-d"), (*_EDITS, *_FAITHFULNESS)),
}


def default_metrics(profile: str, options: Options) -> tuple[str, ...]:
    """A profile's metrics. A transcript shows the raw WER too, if the options normalise `wer`.

    It takes the place of `wer-norm` only where the user has a normalised WER of their own.
    """
    metrics = PROFILES[profile].metrics
    if "wer-norm" not in metrics or not (options.lowercase or options.normalize):
        return metrics
    has_own = options.lowercase and "punctuation" in options.normalize
    return (*(name for name in metrics if name != "wer-norm" or not has_own), "wer-raw")
