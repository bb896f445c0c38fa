"""Using the viewer's page as a person would."""


def press(page, *keys):
    """Each key once the page has been drawn."""
    for key in keys:
        drawn(page)
        page.keyboard.press(key)
    drawn(page)


def drawn(page):
    page.wait_for_selector("main[aria-busy=false]")


def write_note(page, text):
    press(page, "n")
    page.keyboard.type(text)


def slow_down(page, milliseconds):
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    limits = {"offline": False, "latency": milliseconds, "downloadThroughput": -1, "uploadThroughput": -1}
    tools.send("Network.emulateNetworkConditions", limits)


def leaderboard_row(page, model):
    return page.locator("table").first.locator("tr", has_text=model).locator("td")


def scrolled(page):
    return page.evaluate("scrollY")


def wait_for_scroll(page, top):
    page.wait_for_function("(top) => Math.abs(scrollY - top) < 2", arg=top)
