"""Path patterns as `.gitignore` writes them."""

import re
from collections.abc import Iterable


class Patterns:
    """A list of patterns, in which the last that matches decides and `!` turns one round."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._rules = [rule for line in lines if (rule := _compiled(line))][::-1]
        # Nearly every path matches nothing, which one search over all the patterns shows much sooner.
        self._any = re.compile("|".join(f"(?:{pattern.pattern})" for pattern, _ in self._rules))

    def verdict(self, path: str) -> bool | None:
        """Whether a relative path (a folder's ends in `/`) is ignored; None if no pattern speaks of it."""
        if not self._rules or not self._any.search(path):
            return None
        return next((ignores for pattern, ignores in self._rules if pattern.search(path)), None)

    def matches(self, path: str) -> bool:
        return bool(self.verdict(path))


def _compiled(line: str) -> tuple[re.Pattern[str], bool] | None:
    from pathspec.patterns.gitignore.basic import GitIgnoreBasicPattern

    try:
        regex, ignores = GitIgnoreBasicPattern.pattern_to_regex(line)
        return (re.compile(str(regex)), bool(ignores)) if regex else None
    except (ValueError, re.error):  # For git too, a malformed pattern matches nothing.
        return None
