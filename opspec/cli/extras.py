"""Say which extra holds a missing library, and how to install it from where opspec itself came."""

import json
import re
import shlex
from importlib.metadata import Distribution, distribution
from urllib.parse import unquote, urlsplit

_EXTRA_REQUIREMENT = re.compile(r"""([\w.-]+).*extra == ["']([\w-]+)["']""")
_UMBRELLA_EXTRAS = ("all", "dev")


def how_to_install(module: str) -> str | None:
    """Advice for a module that failed to import; None if no extra provides it."""
    installed = distribution("opspec")
    wanted = _normalised(module.partition(".")[0])
    for requirement in installed.requires or ():
        found = _EXTRA_REQUIREMENT.match(requirement)
        if not found or found[2] in _UMBRELLA_EXTRAS:
            continue
        package, extra = found.groups()
        # A plugin's module drops the prefix of its package: pytest-xdist provides `xdist`.
        if f"-{_normalised(package)}".endswith(f"-{wanted}"):
            return f"{package}, which comes with the extra {extra!r}. Install it with:\n  {_command(installed, extra)}"
    return None


def _normalised(name: str) -> str:
    return name.lower().replace("_", "-")


def _command(installed: Distribution, extra: str) -> str:
    """opspec is on no package index, so the command names the folder, wheel or git address that pip recorded."""
    origin = json.loads(installed.read_text("direct_url.json") or "{}")
    if "url" not in origin:
        return f"pip install '.[{extra}]'  # in a clone of opspec"
    url = f"git+{origin['url']}@{origin['vcs_info']['commit_id']}" if "vcs_info" in origin else origin["url"]
    if origin.get("dir_info", {}).get("editable"):
        folder = unquote(urlsplit(url).path)
        return f"pip install -e {shlex.quote(f'{folder}[{extra}]')}"
    return f"pip install {shlex.quote(f'opspec[{extra}] @ {url}')}"
