"""The examples in the README and the docs run, page by page, and their links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from polysieve.cli import main

ROOT = Path(__file__).parents[1]
BLOCK = re.compile(r"(<!-- not run -->\s*)?^```(\w*)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def examples(page):
    for skipped, language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if not skipped and language == "python":
            yield language, code
        elif not skipped and language in ("sh", "bash"):
            lines = code.replace("\\\n", " ").splitlines()
            yield from (("sh", line) for line in lines if re.match("polysieve (?!tables)", line))


PAGES = [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if any(examples(page))], ids=lambda p: str(p.relative_to(ROOT))
)
def test_examples_run(page, tmp_path, monkeypatch):
    for folder in ("examples", "resources"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in examples(page):
        if language == "python":
            exec(compile(code, str(page), "exec"), namespace)
        else:
            expected = 1 if code.endswith("# exits 1") else 0
            assert main(shlex.split(code, comments=True)[1:]) == expected, code


def prose(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """Each heading as GitHub names it."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_lead_to_files_and_headings():
    pages = {*PAGES, *ROOT.glob("*.md"), ROOT / "config/README.md", ROOT / "resources/README.md"}
    links = [(page, link) for page in pages for link in re.findall(r"]\(([^:)]+)\)", prose(page))]
    assert links
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert broken == []
