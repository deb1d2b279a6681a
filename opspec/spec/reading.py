"""Reading spec files. People edit them, so nothing in one is trusted until it has been checked."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from opspec.catalog.dtypes import DTYPES
from opspec.catalog.formats import FORMATS
from opspec.datafile import Mistake, Route, convert, json_schema, located, parse_yaml, require_version
from opspec.errors import OpspecError, did_you_mean
from opspec.expr.named import Definitions, definitions_of
from opspec.expr.nodes import Named
from opspec.expr.parser import ExprError, parse
from opspec.expr.typecheck import Kinds, check_rule, kind_of
from opspec.files import MEGABYTE, display_path, read_data_text
from opspec.spec.files import DEFINITIONS_FIELD, FORMAT_VERSION, VERSION_FIELD
from opspec.spec.model import OpSpec

MAX_SPEC_FILE_SIZE = 64 * MEGABYTE  # One file may hold the specs of a whole tree.
MAX_DEFINITIONS = 1000  # In one spec.


class _FileFields(Struct):
    """What a file holds for a spec, and `OpSpec` works out."""

    definitions: Definitions = ()


def read_spec_file(path: str | Path) -> list[OpSpec]:
    """The specs in a YAML, JSON or JSON Lines file."""
    name = display_path(path)
    if not name.lower().endswith((".yaml", ".yml", ".json", ".jsonl")):
        raise OpspecError(f"{name}: neither a page (.md) nor a spec file (.yaml, .json, .jsonl)")
    specs = parse_specs(read_data_text(path, MAX_SPEC_FILE_SIZE), name)
    if not specs:
        raise OpspecError(f"{name}: holds no spec")
    return specs


def parse_specs(text: str, name: str) -> list[OpSpec]:
    """The specs in the text of a file, whose `name` tells the format."""
    if name.lower().endswith(".jsonl"):
        return list(_specs_by_line(text, name))
    documents = [_parse_json(text, name)] if name.lower().endswith(".json") else parse_yaml(text, name)
    specs: list[OpSpec] = []
    for number, document in enumerate(documents):
        try:
            specs += _specs_of_document(document)
        except Mistake as mistake:
            raise located(mistake, text, name, number) from None
    return specs


def spec_schema() -> dict[str, Any]:
    """The JSON Schema of a spec file, which holds one spec or a list of them."""
    schema = json_schema(OpSpec, "opspec spec file")
    one = {"$ref": schema.pop("$ref")}
    definition = schema["$defs"]["OpSpec"]
    definition["properties"] = {VERSION_FIELD: {"enum": [*range(1, FORMAT_VERSION + 1)]}, **definition["properties"]}
    definition["properties"][DEFINITIONS_FIELD] = schema["$defs"]["Rule"]["properties"].pop(DEFINITIONS_FIELD)
    definition["required"].insert(0, VERSION_FIELD)
    return schema | {"if": {"type": "array"}, "then": {"items": one}, "else": one}


def _parse_json(text: str, name: str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise OpspecError(f"{name}:{first_line + error.lineno - 1}: not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        raise OpspecError(f"{name}:{first_line}: nested too deep, or a number is too long") from None


def _specs_by_line(text: str, name: str) -> Iterator[OpSpec]:
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                yield _spec(_parse_json(line, name, number))
            except Mistake as mistake:
                raise OpspecError(f"{name}:{number}: {mistake}") from None


def _specs_of_document(document: object) -> Iterator[OpSpec]:
    if isinstance(document, list):
        for position, record in enumerate(document):
            try:
                yield _spec(record)
            except Mistake as mistake:
                raise Mistake([position, *mistake.route], str(mistake)) from None
    elif document is not None:
        yield _spec(document)


def _spec(record: object) -> OpSpec:
    if not isinstance(record, dict) or VERSION_FIELD not in record:
        raise Mistake((), f"not a spec: it has no {VERSION_FIELD}")
    require_version(record, VERSION_FIELD, FORMAT_VERSION)
    spec = convert(
        {key: value for key, value in record.items() if key not in (VERSION_FIELD, DEFINITIONS_FIELD)}, OpSpec
    )
    _require_distinct((param.name for param in spec.params), "params", "name")
    _require_distinct((rule.id for rule in spec.rules), "rules", "id")
    for position, param in enumerate(spec.params):
        _require_known(param.dtypes, DTYPES, "dtype", ["params", position, "dtypes"])
        _require_known(param.formats, FORMATS, "format", ["params", position, "formats"])
    kinds = spec.kinds
    named = _named_values(convert(record, _FileFields).definitions, kinds)
    rules = []
    for position, rule in enumerate(spec.rules):
        if rule.definitions:
            raise Mistake(["rules", position, DEFINITIONS_FIELD], "definitions belong beside 'rules', not in a rule")
        try:
            check_rule(tree := parse(rule.expr, named), kinds)
        except ExprError as error:
            raise Mistake(["rules", position, "expr"], f"rule {rule.id}: {error}") from None
        rules.append(replace(rule, definitions=definitions_of([tree])) if named else rule)
    return replace(spec, rules=tuple(rules))


def _named_values(definitions: Definitions, kinds: Kinds) -> tuple[Named, ...]:
    if len(definitions) > MAX_DEFINITIONS:
        raise Mistake([DEFINITIONS_FIELD], f"a spec may have at most {MAX_DEFINITIONS} definitions")
    _require_distinct((definition.name for definition in definitions), DEFINITIONS_FIELD, "name")
    named: tuple[Named, ...] = ()
    for position, definition in enumerate(definitions):
        try:
            named += (Named(definition.name, parse(definition.expr, named)),)
            kind_of(named[-1], kinds)
        except ExprError as error:
            raise Mistake([DEFINITIONS_FIELD, position, "expr"], f"definition of {definition.name}: {error}") from None
    return named


def _require_distinct(values: Iterable[str], records: str, field: str) -> None:
    seen = set()
    for position, value in enumerate(values):
        if value in seen:
            raise Mistake([records, position, field], f"two {records} have the {field} {value!r}")
        seen.add(value)


def _require_known(names: tuple[str, ...], known: Iterable[str], kind: str, route: Route) -> None:
    for position, name in enumerate(names):
        if name not in known:
            raise Mistake([*route, position], f"unknown {kind} {name!r}{did_you_mean(name, known)}")
