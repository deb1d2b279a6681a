"""Audit a built site against its tree: `python -m checks.site_audit TREE SITE`.

The site takes its blocks from opspec's own reader, so the witness here is another one: markdown-it-py's rendering of
each source page. Exits with 1 if the site breaks a link, loses a table, a level of a list or some text, lets the
product selector hide a label without its content, shows under 99.9% of the display formulas, or is too large.
"""

import argparse
import os
import re
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from html.parser import HTMLParser
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from opspec.files import read_text
from opspec.site.inputs.source import visible_trees
from opspec.site.links import SiteMap

_MARKDOWN = MarkdownIt("commonmark").enable("table")
_CODE_OR_FORMULA = re.compile(r"(?s:```.*?```|<!--.*?-->)|`[^`\n]*`|(?P<display>(?s:\$\$.+?\$\$))")
_INDENTED_HEADING = re.compile(r"^ +(?=#{2,6} )", re.MULTILINE)
_INLINE_FORMULA = re.compile(r"\$[^$\n]+\$")
_CHINESE = re.compile("[\u4e00-\u9fff]+")
# The site puts current names in place of earlier ones.
_PRODUCT_WORDS = re.compile("昇腾|^训练$|系列|产品|处理器|异构组件")
_BLOCKS = ("details", "div", "h2", "h3", "h4", "h5", "h6", "li", "p", "td", "th", "tr")
_LEAST_FORMULAS = 0.999
_MOST_MEGABYTES = 80
_MOST_SHOWN = 40


class Survey(HTMLParser):
    """What an HTML page holds. Tables, lists, formulas and text count only inside `<article>`."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.links: list[str] = []
        self.loads: list[str] = []
        self.ids: set[str] = set()
        self.marked: set[str] = set()  # The constraints that marks in the text name.
        self.tables = self.formulas = 0
        self.items: Counter[int] = Counter()  # List items at each depth or deeper.
        self.text: list[str] = []
        self._open: Counter[str] = Counter()
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        values = {name: value or "" for name, value in attrs}
        self._open[tag] += 1
        self.ids.update(values[name] for name in ("id", "name") if name in values)
        self.marked.update(name.partition("*")[0] for name in values.get("data-rules", "").split())
        if url := values.get("href") or values.get("src"):
            (self.links if tag == "a" else self.loads).append(url)
        if self._open["article"]:
            self.tables += tag == "table"
            self.formulas += tag == "math" and values.get("display") == "block"
            if tag == "li":
                self.items.update(range(1, self._open["ul"] + self._open["ol"] + 1))

    def handle_endtag(self, tag: str) -> None:
        self._open[tag] = max(self._open[tag] - 1, 0)
        if tag in ("td", "th") and self._open["ul"] + self._open["ol"] > self._lists_outside_table:
            self._open["ul"], self._open["ol"] = self._lists_outside_table, 0

    def handle_data(self, data: str) -> None:
        if not self._open["table"]:
            self._lists_outside_table = self._open["ul"] + self._open["ol"]
        if self._open["article"] or self._open["h1"]:
            self.text.append(data)

    _lists_outside_table = 0  # A browser closes the lists that a cell leaves open.


class Witness(Survey):
    """A source page, as a repository host shows it."""

    def __init__(self, text: str) -> None:
        text = _INDENTED_HEADING.sub("", text)  # CommonMark would put its section inside the list above.
        written = sum(found["display"] is not None for found in _CODE_OR_FORMULA.finditer(text))
        tokens = _MARKDOWN.parse(_CODE_OR_FORMULA.sub(lambda found: "x" if found["display"] else found[0], text))
        super().__init__(f"<article>{_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {})}")
        self.formulas = written
        titles: Counter[str] = Counter()
        for opening, inline in pairwise(tokens):
            if opening.type == "heading_open":
                words = "".join(child.content for child in inline.children or () if child.type != "html_inline")
                anchor = re.sub(r"[^\w -]", "", words.lower()).replace(" ", "-")
                self.ids.add(f"{anchor}-{titles[anchor]}" if titles[anchor] else anchor)
                titles[anchor] += 1


class Labels(HTMLParser):
    """Finds each text that ends in a colon and is for some products, while what follows it is for all."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.stranded: list[str] = []
        self._scoped: list[bool] = []  # For each block that is open.
        self._label = ""
        self.feed(html.partition("<article")[2])

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _BLOCKS:
            self._scoped.append("data-for" in dict(attrs))
        if tag in ("h2", "img", "summary"):
            self._label = ""

    def handle_endtag(self, tag: str) -> None:
        if tag in _BLOCKS and self._scoped:
            self._scoped.pop()
        if tag in ("td", "pre"):
            self._label = ""

    def handle_data(self, data: str) -> None:
        if text := data.strip():
            if self._label and not any(self._scoped):
                self.stranded.append(self._label)
            self._label = text if any(self._scoped) and text.endswith(("：", ":")) else ""


def local_target(url: str, start: Path) -> tuple[Path, str] | None:
    parts = urlsplit(url)
    if parts.scheme or parts.netloc:
        return None
    file = Path(os.path.normpath(start.parent / unquote(parts.path))) if parts.path else start
    return file, unquote(parts.fragment)


def link_faults(built: dict[Path, Survey], witnesses: dict[Path, Witness]) -> Iterator[tuple[str, Path, str]]:
    """Both are keyed by the built file."""
    for file, survey in built.items():
        for url in survey.loads:
            if not url.startswith("data:") and local_target(url, file) is None:
                yield "request to another host", file, url
        for url in survey.links + survey.loads:
            target, anchor = local_target(url, file) or (file, "")
            if not target.is_file():
                yield "broken link", file, url
            elif anchor and target in built and anchor not in built[target].ids:
                in_source = target in witnesses and anchor not in witnesses[target].ids and "os-" not in anchor
                yield "anchor broken in the source" if in_source else "broken link", file, unquote(url)


def lost_links(page: Path, file: Path, witness: Witness, survey: Survey, site: SiteMap, output: Path) -> Iterator[str]:
    """Links to pages and pictures of the tree that the built page lacks."""
    reached = {target[0] for url in survey.links + survey.loads if (target := local_target(url, file))}
    for url in witness.links + witness.loads:
        target = local_target(url, page)
        if target and target[0].is_relative_to(site.root):
            path = target[0].relative_to(site.root).as_posix()
            other = site.page_at(path)
            picture = site.holds_picture(path) and not path.endswith(".svg")
            if (other or picture) and output / (site.files[other] if other else path) not in reached:
                yield unquote(url)


def losses(witness: Witness, survey: Survey) -> Iterator[tuple[str, str]]:
    if survey.tables < witness.tables:
        yield "lost table", f"{survey.tables} of {witness.tables}"
    for depth, count in witness.items.items():
        if survey.items[depth] < count:
            yield "lost list nesting", f"{survey.items[depth]} of {count} items at depth {depth} or more"
    if survey.formulas < witness.formulas:
        yield "formula not rendered", f"{survey.formulas} of {witness.formulas}"
    shown = "".join(_CHINESE.findall("".join(survey.text)))
    for run in _CHINESE.findall(_INLINE_FORMULA.sub(" ", " ".join(witness.text))):
        if run not in shown and not _PRODUCT_WORDS.search(run):
            yield "lost text", run


def audit(tree: Path, output: Path) -> bool:
    tree, output = tree.resolve(), output.resolve()
    pages = [Path(each.path(page)) for each in visible_trees(tree) for page in each.pages]
    site = SiteMap(tree, sorted(page.relative_to(tree).as_posix() for page in pages))
    built = {file: Survey(read_text(file)) for file in output.rglob("*.html")}
    witnesses = {output / file: Witness(read_text(tree / page)) for page, file in site.files.items()}
    faults: defaultdict[str, list[str]] = defaultdict(list)
    for kind, file, detail in link_faults(built, witnesses):
        faults[kind].append(f"{file.relative_to(output)}: {detail}")
    for page, name in site.files.items():
        file = output / name
        lost = [("lost link", url) for url in lost_links(tree / page, file, witnesses[file], built[file], site, output)]
        lost += (("label hidden without its content", label) for label in Labels(read_text(file)).stranded)
        lost += (("mark without its constraint", name) for name in sorted(built[file].marked - built[file].ids))
        for kind, detail in (*lost, *losses(witnesses[file], built[file])):
            faults[kind].append(f"{name}: {detail}")
    for kind, details in faults.items():
        print(f"{kind}: {len(details)}", *details[:_MOST_SHOWN], sep="\n  ")
    written = sum(witness.formulas for witness in witnesses.values())
    shown = sum(min(witness.formulas, built[file].formulas) for file, witness in witnesses.items())
    megabytes = sum(file.stat().st_size for file in output.rglob("*") if file.is_file()) / 1e6
    print(f"{len(witnesses):,} pages, {sum(len(survey.links) for survey in built.values()):,} links")
    print(f"{sum(witness.tables for witness in witnesses.values()):,} tables")
    print(f"{shown:,} of {written:,} display formulas rendered")
    print(f"{megabytes:.1f} MB")
    fatal = faults.keys() - {"anchor broken in the source", "formula not rendered"}
    return not fatal and shown >= _LEAST_FORMULAS * written and megabytes < _MOST_MEGABYTES


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("site", type=Path, help="what `opspec site TREE -o` wrote")
    args = parser.parse_args()
    return 0 if audit(args.tree, args.site) else 1


if __name__ == "__main__":
    sys.exit(main())
