"""The one place that decides on pairing: settings first, then names."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from hypref_server.errors import InputError
from hypref_server.files.disk import Disk
from hypref_server.pairing.by_name import likely_hypotheses, pair_by_name
from hypref_server.pairing.by_rule import baseline_by_rule, hypotheses_by_rule, pair_by_rule
from hypref_server.pairing.model import Pair
from hypref_server.settings.loading import Overrides, load_settings
from hypref_server.settings.model import Settings


def find_pair(path: Path, settings: Settings, disk: Disk) -> Pair | None:
    """The pair in which `path` is the hypothesis."""
    pair = pair_by_rule(path, settings, disk) or pair_by_name(path, settings.input_format, disk)
    return replace(pair, baseline=baseline_by_rule(path, settings, disk)) if pair else None


def pairs_using(partner: Path, disk: Disk, overrides: Overrides) -> list[Pair]:
    """The pairs in which `partner` is a reference or the source."""
    settings: dict[Path, Settings] = {}

    def settings_for(path: Path) -> Settings:
        if path.parent not in settings:
            settings[path.parent] = Settings()
            with suppress(InputError):  # reported on the hypothesis, when that is opened
                settings[path.parent] = load_settings(path.parent, disk, overrides)
        return settings[path.parent]

    likely = [*hypotheses_by_rule(partner, settings_for(partner), disk), *likely_hypotheses(partner, disk)]
    pairs = [find_pair(path, settings_for(path), disk) for path in dict.fromkeys(likely)]
    return [pair for pair in pairs if pair and partner in (*pair.references, pair.source)]
