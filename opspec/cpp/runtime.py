"""The headers that generated checks include. They are written beside the checks, so a build needs nothing else."""

from pathlib import Path

from opspec.cpp.catalog import catalog_header
from opspec.cpp.header import first_line
from opspec.files import read_text

PACKAGE = Path(__file__).parent
RUNTIME_SOURCE = "its own runtime. Do not edit."


def runtime_files() -> dict[str, str]:
    """The text of each, by its path in the output folder."""
    texts = {file.name: read_text(file) for file in sorted((PACKAGE / "include/opspec").glob("*.h"))}
    texts["catalog.h"] = catalog_header()
    return {f"opspec/{name}": f"{first_line(RUNTIME_SOURCE)}\n//\n{text}" for name, text in texts.items()}
