"""Gives a product a new name: in a tree's settings, and in its pages."""

from functools import partial

from msgspec.structs import replace

from opspec.catalog.products import Product, ProductSettings
from opspec.catalog.spellings import MAX_NAME_LENGTH, squeeze
from opspec.errors import OpspecError
from opspec.files import display_path, read_exact_text
from opspec.lint.checker import Checker
from opspec.lint.engine import Track, disk_of
from opspec.lint.fixing import Change, Plan, plan_fixes
from opspec.lint.rule import LintRule
from opspec.lint.rules.product import outdated_name, renamings
from opspec.lint.selection import Selection
from opspec.lint.yaml_edit import with_value
from opspec.tree.pages import Tree
from opspec.tree.root import SETTINGS_FILE
from opspec.tree.settings import MAX_SETTINGS_SIZE, SETTINGS_VERSION, Settings, parse_settings

_MARKUP = "<>|`$[]*\\"
_LONGEST_NAME = MAX_NAME_LENGTH // 2  # Leaves room for the spaces that authors add.


def plan_rename(tree: Tree, typed_product: str, name: str, track: Track | None = None) -> tuple[Change | None, Plan]:
    """The change to the settings file, if it needs one, and the changes to the pages."""
    product = tree.settings.catalog.resolve(typed_product)
    name = name.strip()
    _require_usable(name, product, tree.settings)
    recorded, settings = _recorded(tree, product, name) if name != product.name else (None, tree.settings)
    checker = Checker(disk_of(tree, cache=False), settings, Selection((outdated_name.name,)))
    return recorded, plan_fixes(tree, checker, partial(_rules_for, checker, product.id), track=track)


def _rules_for(checker: Checker, product: str, path: str) -> list[LintRule]:
    """The rename goes by the name of the outdated-name rule, so it stays out of wherever that is suppressed."""
    return [replace(rule, check=partial(renamings, product=product)) for rule in checker.rules_for(path)]


def _require_usable(name: str, product: Product, settings: Settings) -> None:
    if not 2 <= len(squeeze(name)) <= len(name) <= _LONGEST_NAME or not name.isprintable():
        raise OpspecError(f"a product's name is one line of 2 to {_LONGEST_NAME} characters")
    if markup := [character for character in name if character in _MARKUP]:
        raise OpspecError(f"a product's name cannot hold {markup[0]!r}, which is markup in a page")
    for mention in settings.catalog.find_names(name):
        if (mention.start, mention.end) == (0, len(name)) and mention.ids not in ((product.id,), ()):
            raise OpspecError(f"{name!r} already names {' and '.join(mention.ids)}")


def _recorded(tree: Tree, product: Product, name: str) -> tuple[Change, Settings]:
    file = tree.root / SETTINGS_FILE
    before = read_exact_text(file, MAX_SETTINGS_SIZE) if file.exists() else ""
    entry = tree.settings.products.get(product.id, ProductSettings())
    earlier = [old for old in dict.fromkeys((product.name, *entry.earlier)) if old != name]
    wanted = replace(entry, name=name, earlier=tuple(earlier))
    settings = replace(tree.settings, products=tree.settings.products | {product.id: wanted})
    settings.catalog  # noqa: B018 - refuses a name that another product has had
    after = before or f"version: {SETTINGS_VERSION}\n"
    try:
        for field, value in (("earlier", earlier), ("name", name)):
            after = with_value(after, ("products", product.id, field), value)
        if parse_settings(after.removeprefix("\ufeff"), SETTINGS_FILE) == settings:
            return Change(SETTINGS_FILE, before, after, 0), settings
    except OpspecError:
        pass
    advice = f"set products.{product.id}.name there, list {product.name!r} under its `earlier`, and run this again"
    raise OpspecError(f"{display_path(file)}: cannot be edited safely; {advice}")
