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
from opspec.site.links import CATALOGUE, relative_url
from opspec.site.reference import Reference, Setting, build_reference
from opspec.site.search import index_files, plain_text, search_entry

THEME = "opspec"

_log = get_plugin_logger("opspec")
_LINK_UP = re.compile(r"(?<=\]\()\.\./[^()\s#]+")


class ReferenceConfig(Config):  # type: ignore[no-untyped-call]
    tree = config_options.Dir(exists=True, default=".")
    path = config_options.Type(str, default="reference")
    title = config_options.Type(str, default="Operator reference")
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
        try:
            source = read_source(Path(self.config.tree), cache=self.config.cache, progress=self.progress)
            repo_url = config.repo_url or source.settings.site.repository
            setting = Setting(config.site_name, repo_url, self._manual_url(files), self._preview)
            self.reference = build_reference(source, setting, cache=self.config.cache, progress=self.progress)
        except OpspecError as error:
            raise PluginError(str(error)) from None
        for problem in self.reference.problems:
            _log.warning(problem)
        taken = {file.dest_uri for file in files if file.inclusion is not InclusionLevel.EXCLUDED}
        if clash := next((name for name in self.reference.files if self._uri(name) in taken), None):
            raise PluginError(f"opspec: {display_path(config.docs_dir)} also gives {self._uri(clash)}; change `path`")
        self._add(files, config, self.reference.files.items())
        for picture in self.reference.pictures:
            file = File.generated(config, self._uri(picture), abs_src_path=str(source.folder / picture))
            file.inclusion = InclusionLevel.INCLUDED
            files.append(file)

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
        """The manual is rendered by now, and files are not yet copied: the time to make one index of both."""
        if config.theme.name == THEME:
            equip(env)
        entries = self.reference.entries + [
            search_entry(self._from_reference(file), plain_text(str(page.title)), plain_text(page.content or ""))
            for file in files.documentation_pages()
            if (page := file.page)
        ]
        self._add(files, config, index_files(entries, self.reference.frame.shards))

    def on_page_context(self, context: TemplateContext, /, *, page: Page, config: MkDocsConfig, nav: Navigation) -> Any:
        if config.theme.name != THEME:
            return context
        base = relative_url(self._uri(CATALOGUE), page.file.dest_uri).removesuffix(CATALOGUE)
        return {**context, "frame": self.reference.frame, "base": base, "tab": "manual"}

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        server.watch(self.config.tree)

    def _uri(self, name: str) -> str:
        return posixpath.normpath(f"{self._folder}/{name}")

    def _from_reference(self, file: File) -> str:
        return relative_url(file.dest_uri, self._uri(CATALOGUE))

    def _manual_url(self, files: Files) -> str | None:
        pages = sorted(files.documentation_pages(), key=lambda file: file.dest_uri != "index.html")
        return self._from_reference(pages[0]) if pages else None

    def _add(self, files: Files, config: MkDocsConfig, contents: Iterable[tuple[str, bytes]]) -> None:
        for name, content in contents:
            files.append(File.generated(config, self._uri(name), content=content, inclusion=InclusionLevel.INCLUDED))
