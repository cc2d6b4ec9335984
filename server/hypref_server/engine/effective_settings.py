"""The scorer and the checks' settings for a pair: the user's, with what its formats and texts imply."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import zip_longest

from hypref.metrics.base import Setup
from hypref.options import OPTION_PARSERS, Options
from hypref.scorer import Scorer, choose_setup, leading_references
from hypref_server.engine.sides import Sides
from hypref_server.project.settings.loading import FAIRSEQ
from hypref_server.project.settings.schema import PROFILES, CheckSettings, Level, Settings, default_metrics


def scorer_for(sides: Sides, settings: Settings) -> Scorer:
    scorer = Scorer(_options(sides, settings), setup_for(sides, settings))
    if recut := sides.hypothesis.recut:
        scorer.resegmented = "time" if recut.goes_by_time else "mwer"
    return scorer


def setup_for(sides: Sides, settings: Settings) -> Setup:
    # Without a reference, only the draft can tell what script it is in.
    sampled = sides.references or [sides.hypothesis]
    texts = zip_longest(*(side.segments.texts for side in sampled), fillvalue="")
    options = _options(sides, settings)
    setup = choose_setup(options, leading_references(texts), str(len(sides.references)), len(sides.peers))
    if words := next((side for each, side in sides.attachments.items() if each.holds == "words"), None):
        from hypref.metrics.listed_words import signed_words

        return replace(setup, word_list=signed_words(words.path.name, words.segments.texts))
    return setup


def with_metrics(settings: Settings, metrics: Iterable[str]) -> Settings:
    """Settings with these metrics in place of the profile's. None of them may read a further file anew."""
    options = replace(settings.options, metrics=tuple(dict.fromkeys(metrics)))
    return replace(settings, options=options, given=settings.given | {"metrics"})


def checks_for(sides: Sides, settings: Settings) -> CheckSettings:
    off: dict[str, Level] = dict.fromkeys(PROFILES[sides.profile].off, "off")
    terms = settings.checks.terms.for_draft(sides.languages, sides.hypothesis.segments.texts)
    return replace(settings.checks, levels=off | dict(settings.checks.levels), terms=terms)


def _options(sides: Sides, settings: Settings) -> Options:
    scored = (sides.hypothesis, *sides.references)
    options = replace(settings.options, inline_tags=any(side.reading.traits.inline_tags for side in scored))
    if "alternatives" not in settings.given:
        offered = any(side.reading.traits.alternatives for side in scored)
        options = replace(options, alternatives=offered)
    if "metrics" not in settings.given:
        wanted = (*default_metrics(sides.profile, options), *options.implied, *settings.checks.limited)
        options = replace(options, metrics=tuple(dict.fromkeys(wanted)))
    if any(side.reading.traits.sclite_defaults for side in scored):
        options = _as_in_sclite(options, settings)
    if sides.hypothesis.reading.traits.token_logprobs:
        options = _with_own_logprobs(options, sides)
    return options if sides.references else replace(options, metrics=options.without_reference())


def _as_in_sclite(options: Options, settings: Settings) -> Options:
    """Ignores case, and aligns by sclite's costs, where the user has not chosen."""
    wer = OPTION_PARSERS["wer"]("wer", {"distance": "sclite"}) | dict(options.by_metric.get("wer", {}))
    lowercase = options.lowercase or "lowercase" not in settings.given
    return replace(options, lowercase=lowercase, by_metric={**options.by_metric, "wer": wer})


def _with_own_logprobs(options: Options, sides: Sides) -> Options:
    """Points the metrics that can read log-probabilities at those in the hypothesis's own file."""
    by_metric = dict(options.by_metric)
    for name in options.metrics:
        own = by_metric.get(name, {})
        wanted = options.metric_class(name).reads_logprobs and "model" not in own
        if wanted and any(line.startswith("P-") for line in sides.hypothesis.document.lines):
            by_metric[name] = OPTION_PARSERS[name](name, {"logprobs": FAIRSEQ, "base": 2}) | dict(own)
    return replace(options, by_metric=by_metric)
