"""Specs as YAML and JSON. The same spec always gives the same bytes, and they load back to an equal spec."""

import re
from pathlib import PurePosixPath
from typing import Any

import msgspec

from opspec.spec.model import OpSpec

FORMAT_VERSION = 1
VERSION_FIELD = "format_version"


def to_record(spec: OpSpec) -> dict[str, Any]:
    """The spec as plain data, with the format version first."""
    return {VERSION_FIELD: FORMAT_VERSION, **msgspec.to_builtins(spec)}


def dump_json(specs: OpSpec | list[OpSpec]) -> str:
    data = [to_record(spec) for spec in specs] if isinstance(specs, list) else to_record(specs)
    return msgspec.json.format(msgspec.json.encode(data), indent=2).decode() + "\n"


def dump_yaml(spec: OpSpec) -> str:
    from opspec.datafile import write_yaml

    return write_yaml(to_record(spec))


def file_name(spec: OpSpec, extension: str) -> str:
    """Where a spec goes in an output folder: under its page's folder, named for the page and the API."""
    page = PurePosixPath(spec.doc)
    folders = [part for part in page.parent.parts if part not in ("..", "/")]
    name = re.sub(r"[^\w-]+", "_", spec.name)[:80]
    stem = page.stem if name == page.stem or spec.layer == "operator" else f"{page.stem}.{name}"
    return "/".join([*folders, f"{stem}.spec.{extension}"])
