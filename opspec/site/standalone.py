"""Runs MkDocs for a tree that has no `mkdocs.yml`: the reference is then the whole site."""

import contextlib
import errno
import logging
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from mkdocs.commands.build import build
from mkdocs.config import load_config
from mkdocs.exceptions import Abort
from msgspec import Struct

from opspec.errors import OpspecError
from opspec.files import display_path
from opspec.site.inputs.source import Progress, require_folder
from opspec.site.links import public_address
from opspec.site.output import staged
from opspec.site.plugin import THEME, ReferencePlugin
from opspec.site.reference import Reference
from opspec.tree.root import absolute


class Options(Struct, frozen=True):
    tree: Path
    title: str | None = None
    repo_url: str | None = None
    cache: bool = True
    audit: Path | None = None


def build_site(options: Options, output: Path, progress: Progress) -> Reference:
    if options.tree.resolve().is_relative_to(output.resolve()):
        raise OpspecError(f"{display_path(output)}: holds the tree itself; choose a new or empty folder")
    with _configuration(options, logging.NullHandler()) as file, staged(output) as stage:
        config = load_config(file, site_dir=str(absolute(stage)))
        config.theme.static_templates.clear()  # MkDocs' site map would be empty.
        plugin = config.plugins["opspec"]
        assert isinstance(plugin, ReferencePlugin)
        plugin.progress = progress
        build(config)
    return plugin.reference


def serve_site(options: Options, port: int) -> None:
    """Serve on this machine alone, and rebuild when a page changes, until Ctrl-C."""
    from mkdocs.commands.serve import serve

    with _configuration(options, logging.StreamHandler()) as file:
        try:
            serve(file, dev_addr=f"127.0.0.1:{port}")
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            raise OpspecError(f"port {port} is in use; choose another with --port") from None


@contextlib.contextmanager
def _configuration(options: Options, handler: logging.Handler) -> Iterator[str]:
    """The name of a passing `mkdocs.yml`. MkDocs' messages go to `handler`, and its failures become ours."""
    tree = require_folder(options.tree)
    if options.audit and not options.audit.is_file():
        raise OpspecError(f"{display_path(options.audit)}: no such file")
    audit = options.audit and str(absolute(options.audit))
    settings = {
        "site_name": options.title or tree.name or "opspec",
        "repo_url": options.repo_url and public_address(options.repo_url),
        "theme": THEME,
        "plugins": [{"opspec": {"tree": str(tree), "path": "", "audit": audit, "cache": options.cache}}],
    }
    log = logging.getLogger("mkdocs")
    log.setLevel(logging.INFO)
    log.addHandler(handler)
    try:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "docs").mkdir()
            file = Path(folder, "mkdocs.yml")
            file.write_text(yaml.safe_dump(settings), encoding="utf-8")
            yield str(file)
    except Abort as abort:
        raise OpspecError(str(abort.__context__ or abort)) from None
    finally:
        log.removeHandler(handler)
