"""What the metrics share whose corpus score is the mean of their lines."""

from hypref.metrics.base import Detail, LineScore, Metric, Setup, token_notices, token_suffix
from hypref.metrics.wording import signed_change
from hypref.text.word_rules import WordRules


class LineMean(Metric[LineScore, LineScore, Detail]):
    digits = 3

    def _word_rules(self, setup: Setup, tokenize: str | None, pattern: str) -> WordRules:
        """The metric's own `pattern` would take a whole clause for a word in a script without spaces."""
        if tokenize is None and not setup.unspaced:
            return WordRules.like(setup.rules, pattern)
        if tokenize is None:
            family = self.label.partition("-")[0]  # so that its variants give one notice
            self._suffix = token_suffix(setup.rules.tokenize)
            self._notices = token_notices(family, setup, None, setup.rules.tokenize)
        return WordRules.like(setup.rules_for(tokenize or "auto"), None)

    def brief(self, score: LineScore) -> str:
        return f"{self.label} –" if score.score is None else f"{self.label} {score.score:.2f}{self._suffix}"

    def corpus_brief(self, score: LineScore) -> str:
        return f"{self.label} {self.write_figure(score.score)}{self._suffix}"

    def line_change(self, before: LineScore, now: LineScore) -> str:
        return signed_change(before.score, now.score, self.scale, [2])
