"""The error that bad input raises, and the hint that goes with an unknown name."""

from collections.abc import Iterable


class OpspecError(Exception):
    """A mistake in what the user gave us. The command line prints the message and exits with 2."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A suffix for an error message that names the closest known name; empty if none is close."""
    from difflib import get_close_matches

    by_folded = {candidate.casefold(): candidate for candidate in known}
    close = get_close_matches(name.casefold(), by_folded, n=1)
    return f"; did you mean {by_folded[close[0]]!r}?" if close else ""


def origin_of(fault: Exception) -> str:
    """For the message about a bug that must not stop the rest of a run."""
    from pathlib import Path
    from traceback import extract_tb

    frame = extract_tb(fault.__traceback__)[-1]
    return f"{fault!r:.200} at {Path(frame.filename).name}:{frame.lineno}"
