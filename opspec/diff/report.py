"""Changes as JSON records, and as Markdown for a review comment."""

import re
from collections.abc import Iterator

import msgspec

from opspec.cases.case import Case
from opspec.diff.changes import Change, SpecChanges

_MARKDOWN_PUNCTUATION = re.compile(r"[\\`*_\[\]<>&|~$@#!:]|(?<=www)\.")


def call_record(case: Case) -> dict[str, object]:
    """A witness as `opspec check` reads it."""
    given = {name: argument for name, argument in case.for_json().args.items() if argument is not None}
    return {"doc": case.doc, "api": case.api, "soc": case.soc, "args": given}


def call_json(case: Case) -> str:
    return msgspec.json.format(msgspec.json.encode(call_record(case)), indent=0).decode()


def records(spec: SpecChanges) -> Iterator[dict[str, object]]:
    for change in spec.changes:
        fields = msgspec.structs.asdict(change)
        witness = fields.pop("witness")
        yield {"doc": spec.doc, "api": spec.api, **fields, "call": witness and call_record(witness)}


def mark(change: Change) -> str:
    """Why `--fail-on-breaking` fails on a change; empty if it does not."""
    return "breaking" if change.breaking else "" if change.compared else "not compared"


def sentence(change: Change) -> str:
    return (f"on {', '.join(change.products)}: " if change.products else "") + change.message


def markdown(specs: list[SpecChanges], summary: str) -> Iterator[str]:
    yield f"### Spec changes\n\n{summary}."
    for spec in specs:
        yield f"\n**{_escaped(spec.api)}** ({_escaped(spec.doc)})\n" if spec.api else f"\n**{_escaped(spec.doc)}**\n"
        for change in spec.changes:
            place = f" (line {change.line})" if change.line else ""
            label = f"**{mark(change).capitalize()}:** " if mark(change) else ""
            yield f"- {label}{_escaped(sentence(change))}{place}"
            if change.witness:
                # One line that starts with a brace can close no fence.
                yield "\n  <details><summary>A call that was accepted and is now rejected</summary>\n"
                yield f"  ```json\n  {call_json(change.witness)}\n  ```\n\n  </details>\n"


def _escaped(text: str) -> str:
    """Text from a page must not become markup, a link or a mention in the comment."""
    return _MARKDOWN_PUNCTUATION.sub(_as_text, " ".join(text.split()))


def _as_text(match: re.Match[str]) -> str:
    before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
    is_harmless = (match[0] == "_" and before.isalnum() and after.isalnum()) or (match[0] == ":" and after == " ")
    # Forges find mentions after they have undone escapes, so `@` is parted from the name by a word joiner.
    return match[0] if is_harmless else "@\u2060" if match[0] == "@" else f"\\{match[0]}"
