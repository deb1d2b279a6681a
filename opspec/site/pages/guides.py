"""The list of the pages that belong to no operator."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping

from opspec.site.frame import Frame
from opspec.site.links import GUIDES
from opspec.site.pages.page import Abstract
from opspec.site.plan import Plan


def guides_page(frame: Frame, plan: Plan, abstracts: Mapping[str, Abstract]) -> bytes:
    folders: defaultdict[str, list[tuple[str, str]]] = defaultdict(list)
    for page in sorted(plan.guides, key=posixpath.split):
        folders[posixpath.dirname(page)].append((plan.site.files[page], abstracts[page].title))
    return frame.render("guides", GUIDES, tab="guides", folders=folders)
