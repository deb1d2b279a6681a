"""Which products a part of a page is for, so that the product selector can hide it from the others."""

import re
from bisect import bisect_left
from html import escape

from opspec.catalog.products import Products
from opspec.catalog.series import with_relatives
from opspec.document.nodes import Marker
from opspec.document.parse import Document

_NOTE_GOES_ON = re.compile(r"\s*(?:[:：]|$)")


def scope_attribute(products: tuple[str, ...]) -> str:
    return f' data-for="{escape(" ".join(with_relatives(products)))}"' if products else ""


class Scopes:
    """An empty answer means every product. When in doubt, text stays on show."""

    def __init__(self, document: Document, products: Products) -> None:
        self._products = products
        self._markers = [
            (marker.opener.start, marker.closer.end, self.of_marker(marker))
            for marker in document.markers
            if marker.opener and marker.closer
        ]

    def of_marker(self, marker: Marker) -> tuple[str, ...]:
        return tuple(product.id for name in marker.products if (product := self._products.by_marker(name)))

    def of_range(self, start: int, end: int, text: str = "") -> tuple[str, ...]:
        """The products of the marker around a range, and those that its `text` is a note about."""
        return tuple(dict.fromkeys(self._marked(start, end) + self._noted(text)))

    def _marked(self, start: int, end: int) -> tuple[str, ...]:
        index = bisect_left(self._markers, (start,)) - 1
        return self._markers[index][2] if index >= 0 and end <= self._markers[index][1] else ()

    def _noted(self, text: str) -> tuple[str, ...]:
        leading, end = self._products.leading(text) if text else ((), 0)
        if not leading or not _NOTE_GOES_ON.match(text, end) or "其他产品" in text:
            return ()
        return tuple(product for mention in self._products.find(text) for product in mention.ids)
