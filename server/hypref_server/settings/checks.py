"""The settings that decide which findings there are, and how severe."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class CheckSettings:
    thresholds: Mapping[str, Mapping[str, float]] = field(default_factory=dict)  # metric, severity, limit
