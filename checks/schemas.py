"""Rewrite the JSON Schemas that the package ships, from the records that they describe."""

import json
from pathlib import Path

from opspec.datafile import json_schema
from opspec.files import write_if_changed
from opspec.spec.reading import spec_schema
from opspec.tree.settings import Settings

FOLDER = Path(__file__).parents[1] / "opspec" / "schemas"


def schema_texts() -> dict[str, str]:
    schemas = {"spec.schema.json": spec_schema(), "settings.schema.json": json_schema(Settings, "opspec settings")}
    return {name: json.dumps(schema, indent=2, ensure_ascii=False) + "\n" for name, schema in schemas.items()}


if __name__ == "__main__":
    for name, text in schema_texts().items():
        print(name, "rewritten" if write_if_changed(FOLDER / name, text, root=FOLDER) else "is up to date")
