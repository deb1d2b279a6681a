"""The MkDocs plugin.

The pages of the reference join the build as finished HTML. MkDocs would render them one by one with Python-Markdown,
which damages most operator pages, and a theme would repeat the whole navigation in each.
"""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jinja2
from mkdocs.config import config_options
from mkdocs.config.base import Config
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, get_plugin_logger
from mkdocs.structure.files import File, Files, InclusionLevel
from mkdocs.structure.nav import Link, Navigation
from mkdocs.structure.pages import Page
from mkdocs.utils.templates import TemplateContext

from opspec.errors import OpspecError
from opspec.files import display_path, relative_path
from opspec.site.frame import equip
from opspec.site.inputs.source import Progress, read_source
from opspec.site.links import CATALOGUE, SEARCH, relative_url
from opspec.site.reference import Reference, Setting, build_reference
from opspec.site.search import plain_text, search_entry

THEME = "opspec"

_log = get_plugin_logger("opspec")
_LINK_UP = re.compile(r"(?<=\]\()\.\./[^()\s#]+")


class ReferenceConfig(Config):  # type: ignore[no-untyped-call]
    tree = config_options.Dir(exists=True, default=".")
    path = config_options.Type(str, default="reference")
    title = config_options.Type(str, default="Operator reference")
    audit = config_options.Optional(config_options.File(exists=True))
    cache = config_options.Type(bool, default=True)


def _no_progress(items: Iterable[Any], *_: object, **__: object) -> Iterable[Any]:
    return items


class ReferencePlugin(BasePlugin[ReferenceConfig]):  # type: ignore[no-untyped-call]
    progress: Progress = staticmethod(_no_progress)
    reference: Reference
    _preview = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._preview = command == "serve"

    def on_config(self, config: MkDocsConfig) -> None:
        self._folder = posixpath.normpath(self.config.path.strip("/"))
        if self._folder.split("/")[0] == "..":
            raise PluginError(f"opspec: `path` must lie inside the site, and {self.config.path!r} does not")
        if Path(self.config.tree).resolve().is_relative_to(Path(config.site_dir).resolve()):
            raise PluginError("opspec: `tree` lies inside `site_dir`, which MkDocs empties before each build")

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> None:
        taken = {file.dest_uri for file in files if file.inclusion is not InclusionLevel.EXCLUDED}

        def write(name: str, content: bytes) -> None:
            if (uri := self._uri(name)) in taken:
                raise PluginError(f"opspec: {display_path(config.docs_dir)} also gives {uri}; change `path`")
            self._write(config, name, content)
            if not name.startswith(SEARCH):  # MkDocs needs to know only what a manual may link to.
                files.append(self._file(config, name, Path(config.site_dir, uri)))

        audit = Path(self.config.audit) if self.config.audit else None
        try:
            source = read_source(Path(self.config.tree), audit=audit, cache=self.config.cache, progress=self.progress)
            repo_url = config.repo_url or source.settings.site.repository
            setting = Setting(config.site_name, repo_url, self._manual_url(files), self._preview)
            self.reference = build_reference(source, setting, write, cache=self.config.cache, progress=self.progress)
        except OpspecError as error:
            raise PluginError(str(error)) from None
        for problem in self.reference.problems:
            _log.warning(problem)
        for picture in self.reference.pictures:
            files.append(self._file(config, picture, source.folder / picture))

    def on_nav(self, nav: Navigation, /, *, config: MkDocsConfig, files: Files) -> None:
        """Another theme gets a link to the reference, unless `nav` has one. Ours has it in its header."""
        if config.theme.name != THEME and all(page.file.src_uri != self._uri(CATALOGUE) for page in nav.pages):
            nav.items.append(Link(self.config.title, self._uri(CATALOGUE)))

    def on_page_markdown(self, markdown: str, /, *, page: Page, config: MkDocsConfig, files: Files) -> str:
        """Let a link from the manual to a page of the tree lead to that page in the reference."""
        site = self.reference.site

        def into_reference(link: re.Match[str]) -> str:
            target = Path(config.docs_dir, page.file.src_uri).parent / unquote(link[0])
            found = site.page_at(relative_path(target.resolve(), site.root))
            if found is None or target.resolve().is_relative_to(Path(config.docs_dir).resolve()):
                return link[0]
            return relative_url(self._uri(site.files[found]), page.file.src_uri)

        return _LINK_UP.sub(into_reference, markdown)

    def on_env(self, env: jinja2.Environment, /, *, config: MkDocsConfig, files: Files) -> None:
        """The manual is rendered by now: the time to make one index of both."""
        if config.theme.name == THEME:
            equip(env)
        index = self.reference.index
        for file in files.documentation_pages():
            if page := file.page:
                title, text = plain_text(str(page.title)), plain_text(page.content or "")
                self._write(config, *index.add(search_entry(self._from_reference(file), title, text)))
        for name, content in index.files():
            self._write(config, name, content)

    def on_page_context(self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> Any:
        if config.theme.name != THEME:
            return context
        base = relative_url(self._uri(CATALOGUE), page.file.dest_uri).removesuffix(CATALOGUE)
        return {**context, "frame": self.reference.frame, "base": base, "tab": "manual"}

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        for path in filter(None, (self.config.tree, self.config.audit)):
            server.watch(path)

    def _uri(self, name: str) -> str:
        return posixpath.normpath(f"{self._folder}/{name}")

    def _from_reference(self, file: File) -> str:
        return relative_url(file.dest_uri, self._uri(CATALOGUE))

    def _manual_url(self, files: Files) -> str | None:
        pages = sorted(files.documentation_pages(), key=lambda file: file.dest_uri != "index.html")
        return self._from_reference(pages[0]) if pages else None

    def _write(self, config: MkDocsConfig, name: str, content: bytes) -> None:
        """Straight into the site, which MkDocs has emptied by now. It would hold each file in memory to the end."""
        file = Path(config.site_dir, self._uri(name))
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)

    def _file(self, config: MkDocsConfig, name: str, source: Path) -> File:
        return File.generated(config, self._uri(name), abs_src_path=str(source), inclusion=InclusionLevel.INCLUDED)
