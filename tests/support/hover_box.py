"""What real VS Code's hover shows without scrolling."""

from typing import NamedTuple

from playwright.sync_api import TimeoutError as NotYetError

from tests.support.vscode import until

# In one step, since new inlay hints can close a hover at any moment.
_MEASURE = """diagnostics => {
    const picture = document.querySelector(".monaco-editor .monaco-hover:not(.hidden) img");
    const box = picture?.closest(".monaco-hover");
    if (!picture?.naturalHeight || box.querySelectorAll(".marker").length < diagnostics) return null;
    const outer = box.getBoundingClientRect(), tree = picture.getBoundingClientRect();
    const settled = box.lastHeight === outer.height;
    box.lastHeight = outer.height;
    const is_whole = tree.bottom <= outer.bottom && tree.right <= outer.right;
    return settled && outer.height > 0 && { depth: tree.bottom - outer.top, is_whole, text: box.innerText };
}"""


class Box(NamedTuple):
    depth: float  # how far down the hover its tree ends, in px
    is_whole: bool  # whether all of the tree is in view
    text: str


def measure_hover(window, diagnostics=0, ask=None):
    """The hover at the cursor, or the one that `ask` opens, once it has a tree and so many diagnostics."""

    def measured():
        window.page.keyboard.press("Escape")
        if ask:
            ask()
        else:
            window.page.keyboard.press("Control+k")
            window.page.keyboard.press("Control+i")
        try:
            found = window.page.wait_for_function(_MEASURE, arg=diagnostics, timeout=5000, polling=100)
        except NotYetError:
            return None
        return Box(**found.json_value())

    return until(measured)
