"""The set-ups of Neovim and Helix, taken from the manual."""

import os
import sysconfig

from markdown_it import MarkdownIt

from tests.support.corpora import ROOT


def documented(language):
    tokens = MarkdownIt().parse((ROOT / "docs/reference/editor.md").read_text(encoding="utf-8"))
    return [token.content for token in tokens if token.type == "fence" and token.info == language]


def environment(home):
    """With `hypref` on PATH, and nothing of the user's own set-up."""
    homes = {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "STATE", "CACHE", "DATA")}
    return os.environ | homes | {"PATH": os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])}
