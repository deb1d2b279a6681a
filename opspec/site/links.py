"""Where each file of a tree lies in the site, and what a page's links and images become there."""

import posixpath
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from html import escape, unescape
from pathlib import Path
from urllib.parse import quote, unquote

from msgspec import Struct

CATALOGUE = "index.html"
OWN_FOLDER = "opspec-site"  # Assets, the search index and the pages that no author wrote.
HEALTH = f"{OWN_FOLDER}/health.html"
GUIDES = f"{OWN_FOLDER}/guides.html"
FINDINGS = f"{OWN_FOLDER}/health"  # This and the next are folders.
SEARCH = f"{OWN_FOLDER}/search"

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".bmp")
PICTURE_SUFFIXES = (*_PICTURES, ".svg")
# A user and a password. The second branch is for a password that holds a `/`.
_CREDENTIALS = re.compile(r"(?<=://)(?:[^/]*@|[^/:\[]*:(?!\d*(?:/|$)).*@)")
_ELSEWHERE = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_HREF = re.compile(r'(<a\b[^>]*?) href="([^"]*)"')
_IMAGE = re.compile(r"<img\b[^>]*>")
_ATTRIBUTE = re.compile(r' ([\w-]+)="([^"]*)"')


@lru_cache(maxsize=4096)
def relative_url(target: str, start: str) -> str:
    """The URL of one file of the site as seen from another, so that the site works under any path."""
    return quote(posixpath.relpath(f"/{target}", posixpath.dirname(f"/{start}")))


def public_address(url: str) -> str:
    """An address without the parts that may hold a secret, as the clone address of a CI job does."""
    return re.split("[?#]", _CREDENTIALS.sub("", url, count=1))[0]


class Repository(Struct, frozen=True):
    """Where the files that the site does not hold can be seen."""

    url: str  # It may name a branch, as in `…/blob/master`.
    folder: str  # Of the published tree, from the top of the repository.

    def link(self, path: str) -> str | None:
        inside = posixpath.normpath(posixpath.join(self.folder, path))
        if inside.split("/")[0] == "..":
            return None
        base = self.url.rstrip("/").removesuffix(".git")
        branch = "" if re.search(r"/(blob|tree|src)/", base) else "/blob/HEAD"
        return f"{base}{branch}/{quote(inside)}"


class SiteMap:
    """The pages of a tree, by their paths from its root, and the file that each becomes."""

    def __init__(
        self, root: Path, pages: Iterable[str], repository: Repository | None = None, pictures: Iterable[str] = ()
    ) -> None:
        self._pictures = frozenset(pictures)
        self.root = root.resolve()
        self.repository = repository
        self.files: dict[str, str] = {}
        self._folder_pages: dict[str, str] = {}
        taken = {CATALOGUE, HEALTH, GUIDES}
        for page in pages:
            folder, name = posixpath.split(page)
            stem = posixpath.splitext(page)[0]
            choices = [f"{stem}.html", f"{page}.html"]
            if name.lower() == "readme.md":
                self._folder_pages.setdefault(folder or ".", page)
                choices.insert(0, posixpath.join(folder, "index.html"))
            self.files[page] = next((file for file in choices if file not in taken), choices[-1])
            taken.add(self.files[page])

    def page_at(self, path: str) -> str | None:
        """The page at a path, or the README of the folder there."""
        return path if path in self.files else self._folder_pages.get(path)

    def source_link(self, path: str) -> str | None:
        """Where the repository shows a file, if its address is set."""
        return self.repository.link(path) if self.repository else None

    def holds_picture(self, path: str) -> bool:
        """Whether a picture may be published. The way to it may lead through links, so its real place counts."""
        try:
            real = (self.root / path).resolve().relative_to(self.root).as_posix()
        except (OSError, ValueError, RuntimeError):  # Outside, not a name that a file can have, or a loop of links.
            return False
        return real in self._pictures and not path.startswith("../")


class LinkRewriter:
    """Rewrites the links and images of one sanitised page, and notes the pages and pictures that they lead to."""

    def __init__(self, site: SiteMap, page: str) -> None:
        self._site = site
        self._page = page
        self.pictures: set[str] = set()
        self.pages: set[str] = set()  # Those that it links to.
        self.looked_for_pictures = False  # If so, the result depends on more than the page and the map.

    def rewrite(self, clean: str) -> str:
        return _IMAGE.sub(self._image, _HREF.sub(self._anchor, clean))

    def _anchor(self, tag: re.Match[str]) -> str:
        url = self._link(unescape(tag[2]).strip())
        return f'{tag[1]} href="{escape(url)}"' if url else tag[1]

    def _link(self, url: str) -> str | None:
        if not url or url.startswith("#") or _ELSEWHERE.match(url):
            return url
        path = self._path(url)
        fragment = "".join(url.partition("#")[1:])
        if page := self._site.page_at(path):
            self.pages.add(page)
            return self._relative(self._site.files[page]) + fragment
        if picture := self._publish(path):
            return picture
        source = self._site.source_link(path)
        return source and source + fragment

    def _image(self, tag: re.Match[str]) -> str:
        attributes = dict(_ATTRIBUTE.findall(tag[0]))
        url = unescape(attributes.pop("src", "")).strip()
        local = url and not _ELSEWHERE.match(url)
        if local and (source := self._publish(self._path(url)) or self._embed(self._path(url))):
            kept = "".join(f' {name}="{value}"' for name, value in ({"alt": ""} | attributes).items())
            return f'<img src="{escape(source)}" loading="lazy"{kept}>'
        # The site asks nothing of other hosts, so their pictures become links.
        target = self._link(url)
        href = f' href="{escape(target)}"' if target else ""
        return f'<a class="picture"{href}>{attributes.get("alt") or escape(url)}</a>'

    def _publish(self, path: str) -> str | None:
        if not self._is_picture(path, _PICTURES):
            return None
        self.pictures.add(path)
        return self._relative(path)

    def _embed(self, path: str) -> str | None:
        """An SVG file with an address of its own could run scripts in the site's name; inside `<img>` it cannot."""
        if not self._is_picture(path, (".svg",)):
            return None
        return "data:image/svg+xml;base64," + b64encode((self._site.root / path).read_bytes()).decode()

    def _is_picture(self, path: str, suffixes: tuple[str, ...]) -> bool:
        if not path.lower().endswith(suffixes):
            return False
        self.looked_for_pictures = True
        return self._site.holds_picture(path)

    def _path(self, url: str) -> str:
        path = unquote(re.split("[#?]", url, maxsplit=1)[0]).replace("\\", "/")
        if not path:
            return self._page
        joined = posixpath.join(posixpath.dirname(self._page), path)
        return posixpath.normpath(joined.lstrip("/"))

    def _relative(self, file: str) -> str:
        return relative_url(file, self._site.files[self._page])
