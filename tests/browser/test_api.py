"""The manual's walk-through and the served reference, against the real server and worker."""

import os
import re
import shutil
import subprocess
from pathlib import Path

from playwright.sync_api import expect

from reasoning.pipeline import read_links
from tests import needs

ROOT = Path(__file__).resolve().parents[2]


def walk_through(site, page, folder):
    page.goto("/account/tokens/")
    page.get_by_label("Who or what it is for").fill("the manual")
    page.get_by_role("button", name="Make a token").click()
    needs.program("curl"), needs.program("jq")
    script = "".join(re.findall(r"```bash\n(.*?)```", (ROOT / "docs" / "api.md").read_text(), re.DOTALL))
    return subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | {"SITE": site.url, "TOKEN": page.locator("#token").inner_text()},
        capture_output=True,
        text=True,
        timeout=600,
    )


def test_the_walk_through(site, page, tmp_path):
    done = walk_through(site, page, ROOT / "alignment_app" / "demo")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count(" owl:sameAs ") == 13
    assert done.stdout.count("# confirmed, decided singly, by admin") == 1
    (tmp_path / "links.ttl").write_text(done.stdout[done.stdout.index("@prefix") :])
    true = [
        *read_links(ROOT / "tests" / "data" / "demo_reference.tsv"),
        *read_links(ROOT / "alignment_app" / "demo" / "seeds.tsv"),
    ]
    assert pairs(read_links(tmp_path / "links.ttl")) <= pairs(true)


def pairs(links):
    return {(link.source_id, link.target_id) for link in links}


def test_the_walk_through_shows_why_it_was_refused(site, page, tmp_path):
    for name in "source.ttl", "target.ttl":
        shutil.copy(ROOT / "alignment_app" / "demo" / name, tmp_path)
    (tmp_path / "seeds.tsv").write_text("nowhere\tnothing\n")
    done = walk_through(site, page, tmp_path)
    assert done.returncode != 0
    assert '"detail":"seeds.tsv' in done.stderr


def test_the_reference_works_with_nothing_from_elsewhere(site, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto("/api/docs/")
    page.get_by_text("See whom your token acts as").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"name": "admin"')
    assert all(url.startswith((site.url, "data:")) for url in asked)
