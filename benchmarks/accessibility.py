"""Crawl the admin in Chromium and run axe-core on one page of each kind. Exits with 1 on any fault.

A fault is a serious or critical finding of axe, an error status, a console error, or sideways scrolling on a phone.
"""

import argparse
import re
import secrets
import shutil
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import Page, ViewportSize, sync_playwright

from benchmarks.harness import serve

DESKTOP = ViewportSize(width=1280, height=900)
PHONE = ViewportSize(width=390, height=844)
PUBLIC_PAGES = ("/admin/login/", "/reset")
ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?<=/jobs/)[\w-]+")
NOT_A_PAGE = re.compile(r"^/api/|/export/$|\.ics$")

RUN_AXE = """async options => (await axe.run({...options, resultTypes: ["violations"]})).violations
    .filter(rule => ["serious", "critical"].includes(rule.impact))
    .map(rule => `${rule.id} (${rule.nodes.length}): ${rule.nodes[0].html.replace(/\\s+/g, " ").slice(0, 300)}`)"""
# Colours are read once their transitions have ended.
GO_DARK = """() => {
    document.documentElement.classList.add("dark");
    document.getAnimations().filter(each => each instanceof CSSTransition).forEach(each => each.finish());
}"""


def log_in(page: Page, url: str, username: str, password: str) -> None:
    page.context.clear_cookies()
    page.goto(f"{url}/admin/login/?next=/admin/")
    page.fill("[name=username]", username)
    page.fill("[name=password]", password)
    page.press("[name=password]", "Enter")
    page.wait_for_url(f"{url}/admin/")


def crawl(page: Page, url: str, seen: set[str]) -> Iterator[tuple[str, int]]:
    """Open the home page, then each kind of page that links lead to and `seen` lacks. Yields its kind and status."""
    queue = deque([("/admin/", f"{url}/admin/")])
    seen.add("/admin/")
    while queue:
        kind, address = queue.popleft()
        response = page.goto(address)
        for link in page.evaluate("[...document.querySelectorAll('a[href]:not([download])')].map(a => a.href)"):
            found = ID.sub("ID", urlsplit(link).path)
            if link.startswith(f"{url}/") and found not in seen and not NOT_A_PAGE.search(found):
                seen.add(found)
                queue.append((found, link))
        yield kind, response.status if response else 200


def find_faults(page: Page, axe: str) -> list[str]:
    """Every rule in light, contrast again in dark, and then the width on a phone."""
    page.evaluate(axe)
    faults: list[str] = page.evaluate(RUN_AXE, {})
    page.evaluate(GO_DARK)
    faults += [f"dark {fault}" for fault in page.evaluate(RUN_AXE, {"runOnly": ["color-contrast"]})]
    page.set_viewport_size(PHONE)
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
        faults.append(f"{width} px wide on a phone")
    page.set_viewport_size(DESKTOP)
    return faults


def visit_all(page: Page, url: str, logins: dict[str, str]) -> Iterator[tuple[str, int]]:
    for path in PUBLIC_PAGES:
        response = page.goto(url + path)
        yield path, response.status if response else 200
    seen: set[str] = set()
    for username, password in logins.items():
        log_in(page, url, username, password)
        yield from crawl(page, url, seen)


def check(url: str, logins: dict[str, str], *, axe: str, chromium: str | None) -> int:
    """Print each fault, and return how many there were."""
    pages = total = 0
    errors: list[str] = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(viewport=DESKTOP, color_scheme="light")
        page.on("console", lambda message: errors.append(message.text) if message.type == "error" else None)
        page.on("pageerror", lambda error: errors.append(error.message))
        for kind, status in visit_all(page, url, logins):
            faults = [*find_faults(page, axe), *errors, *([f"status {status}"] if status >= 400 else [])]
            errors.clear()
            pages, total = pages + 1, total + len(faults)
            print(kind, *faults, sep="\n    ", flush=True)
    print(f"{total} faults on {pages} pages")
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("axe", type=Path, help="axe.min.js, from the npm package axe-core")
    parser.add_argument("--chromium", default=shutil.which("chromium"), help="by default, on PATH or Playwright's own")
    parser.add_argument("--port", type=int)
    args = parser.parse_args()
    axe = args.axe.read_text(encoding="utf-8")
    with serve(port=args.port) as server:
        password = secrets.token_urlsafe()
        server.add_user("operator", "--superuser", "--tenant-admin", password=password)
        demo_password = re.findall(r"Password\s+(\S+)", server.run("demo").stdout)[0]
        faults = check(server.url, {"demo": demo_password, "operator": password}, axe=axe, chromium=args.chromium)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
