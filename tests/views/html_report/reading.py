"""What a report's page shows."""


def lines(page):
    cells = page.locator("#rows td:first-child")
    return cells.evaluate_all("cells => cells.map(cell => Number(cell.firstChild.data))")


def texts(page, selector):
    return page.locator(selector).all_text_contents()
