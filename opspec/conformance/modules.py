"""Import the user's Python files: references, test data and implementations."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType

from opspec.conformance.adapter import Unsupported
from opspec.files import display_path
from opspec.sources.find import operator_folder

_faults: dict[tuple[Path, int], str] = {}


def asset_path(page: Path, name: str) -> Path:
    """Where CANN's trees keep an operator's test helpers."""
    return operator_folder(page) / "tests" / "assets" / f"{name}.py"


def import_file(path: Path) -> ModuleType:
    """Under a name of its own, since every operator's files have the same names."""
    name = f"_opspec_{path.stem}_{hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader  # Never None for a `.py` file.
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        sys.path.insert(0, str(path.parent))  # So that it finds its neighbours, as a script does.
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
        finally:
            sys.path.remove(str(path.parent))
    return sys.modules[name]


def import_asset(path: Path) -> ModuleType:
    """Raises `Unsupported` for a file that cannot be imported, which is tried only once."""
    key = path, path.stat().st_mtime_ns
    if key not in _faults:
        try:
            return import_file(path)
        except (Exception, SystemExit) as error:
            _faults[key] = import_fault(path, error)
    raise Unsupported(_faults[key])


def import_fault(path: Path, error: BaseException) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name:
        return f"{display_path(path)} needs {error.name}"
    return f"{display_path(path)} cannot be imported ({type(error).__name__}: {' '.join(str(error).split())})"


def import_named(name: str) -> ModuleType:
    """A `.py` file, or a module that is installed or in the current folder."""
    if name.endswith(".py"):
        return import_file(Path(name))
    if str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    return importlib.import_module(name)
