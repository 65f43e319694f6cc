"""Every example in the manual and in the docstrings runs, and prints what it shows."""

import doctest
import importlib
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import exactdice
from exactdice import limits

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
MODULES = sorted(
    ".".join(path.relative_to(ROOT).with_suffix("").parts).replace("proofs.", "exactdice.proofs.")
    for folder in ("exactdice", "proofs")
    for path in ROOT.glob(f"{folder}/**/*.py")
    if ">>>" in path.read_text("utf-8")
)


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("name", MODULES)
def test_docstrings(name):
    result = doctest.testmod(importlib.import_module(name), optionflags=doctest.ELLIPSIS)
    assert result.attempted and not result.failed


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "pycon")], ids=lambda p: p.name)
def test_python_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    test = doctest.DocTestParser().get_doctest(
        "\n".join(blocks(page, "pycon")), {}, page.name, None, 0
    )
    result = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE).run(test)
    assert result.attempted and not result.failed


@pytest.mark.skipif(os.name != "posix", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "console")], ids=lambda p: p.name)
def test_command_examples(page, tmp_path):
    """A line of three dots stands for lines that are left out."""
    define = f'exactdice() {{ "{sys.executable}" -m exactdice "$@"; }}; '
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONUTF8": "1"}
    for example in re.split(r"^\$ ", "".join(blocks(page, "console")), flags=re.M)[1:]:
        command, _, shown = example.partition("\n")
        result = subprocess.run(
            ["bash", "-c", f"{define}{{ {command}; }} 2>&1"],
            cwd=tmp_path,
            env=environment,
            capture_output=True,
            encoding="utf-8",
        )
        pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.$\n?", shown.strip(), flags=re.M)))
        assert re.fullmatch(pattern, result.stdout.strip(), re.S), f"{command}\n{result.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\(([\w./-]+\.(?:md|png))", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_limits_page_states_every_limit():
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    for name, value in vars(limits).items():
        if name.isupper() and not isinstance(value, str):
            assert re.search(rf"\| {getattr(value, 'most', value):,}\b.*`{name}`", page), name


def test_the_reference_names_all_that_is_public():
    page = (ROOT / "docs/reference.md").read_text("utf-8")
    for name in exactdice.__all__:
        public = getattr(exactdice, name)
        own = vars(public) if isinstance(public, type) else getattr(public, "__all__", [])
        for word in [name, *(member for member in own if not member.startswith("_"))]:
            assert re.search(rf"[`.]{word}\b", page), word
