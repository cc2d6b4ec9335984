"""The permutation tree as a picture.

A picture cannot see the editor's theme, so all text stands on boxes of its own colour.
"""

from dataclasses import dataclass, field
from html import escape

from rich.cells import cell_len

from hypref.text.excerpts import shorten
from hypref_server.views.outline import Branch
from hypref_server.views.safe_text import is_right_to_left, printable

_MAX_WIDTH = 700  # a hover is 750 px wide and does not scale pictures down
_CELL = 6.7  # the width of a character of an 11 px monospace font
_BOX_HEIGHT, _LEVEL_HEIGHT, _PADDING, _SPACING = 17, 22, 5, 4
_PLAIN, _MARKED, _LINE, _RANKS = "#566072", "#a8500c", "#8b93a1", "#ffe9a8"


def tree_svg(root: Branch) -> str:
    right_to_left = is_right_to_left(" ".join(leaf.label for leaf in root.leaves()))
    for limit in range(90, 1, -2):  # characters in a leaf: as many as fit
        drawing = _Drawing(limit, root.depth, right_to_left)
        drawing.add(root, 0)
        if drawing.width <= _MAX_WIDTH:
            break
    width, height = round(drawing.width), root.depth * _LEVEL_HEIGHT + _BOX_HEIGHT + 2
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 -2 {width} {height}" '
        'font-family="Menlo,Consolas,DejaVu Sans Mono,monospace" font-size="11" text-anchor="middle">'
        f'<path d="{"".join(drawing.lines)}" fill="none" stroke="{_LINE}" stroke-width="1.2"/>'
        f"{''.join(drawing.boxes)}</svg>"
    )


@dataclass
class _Drawing:
    limit: int
    depth: int
    right_to_left: bool
    width: float = 0.0
    lines: list[str] = field(default_factory=list)
    boxes: list[str] = field(default_factory=list)

    def add(self, branch: Branch, level: int, least_width: float = 0.0) -> tuple[float, int]:
        """Draws a branch to the right of what is there; returns the middle of the top of its box."""
        if not branch.children:
            label = shorten(printable(branch.label), self.limit)
            width = max(_box_width(f"{branch.ranks} {label}"), least_width)
            x, y = self.width + width / 2, self.depth * _LEVEL_HEIGHT
            self.width += width + _SPACING
            # The isolate keeps right-to-left words from drawing the ranks into their own order.
            text = f'<tspan fill="{_RANKS}">{branch.ranks}</tspan> \u2068{escape(label)}\u2069'
            self._box(x, y, width, text, branch.marked, radius=3)
            return x, y
        width = _box_width(branch.label)
        children = branch.children[::-1] if self.right_to_left else branch.children
        share = max(width, least_width) / len(children)
        tops = [self.add(child, level + 1, share) for child in children]
        x, y = (tops[0][0] + tops[-1][0]) / 2, level * _LEVEL_HEIGHT
        bar = y + _BOX_HEIGHT / 2
        self.lines.append(f"M{tops[0][0]:.1f} {bar}H{tops[-1][0]:.1f}")
        self.lines += [f"M{child_x:.1f} {bar}V{child_y}" for child_x, child_y in tops]
        self._box(x, y, width, escape(branch.label), branch.marked, radius=8)
        return x, y

    def _box(self, x: float, y: int, width: float, text: str, marked: bool, radius: int) -> None:
        self.boxes.append(
            f'<rect x="{x - width / 2:.1f}" y="{y}" width="{width:.1f}" height="{_BOX_HEIGHT}" rx="{radius}" '
            f'fill="{_MARKED if marked else _PLAIN}"/>'
            f'<text x="{x:.1f}" y="{y + 12.5}" fill="#fff">{text}</text>'
        )


def _box_width(text: str) -> float:
    return cell_len(text) * _CELL + 2 * _PADDING
