"""The manual's walk-through and the served reference, against the real server and worker."""

import os
import re
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from tests import needs

ROOT = Path(__file__).resolve().parents[2]


def test_the_walk_through(site, page):
    page.goto("/account/tokens/")
    page.get_by_label("Who or what it is for").fill("the manual")
    page.get_by_role("button", name="Make a token").click()
    needs.program("curl"), needs.program("jq")
    script = "".join(re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL))
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=ROOT / "alignment_app" / "demo",
        env=os.environ | {"SITE": site.url, "TOKEN": page.locator("#token").inner_text()},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" owl:sameAs ") == 13
    assert done.stdout.count("# confirmed, decided singly, by admin") == 1


def test_the_reference_works_with_nothing_from_elsewhere(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    page.get_by_text("See whom your token acts as").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"name": "admin"')
    assert all(url.startswith((site.url, "data:")) for url in asked)
