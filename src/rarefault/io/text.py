"""The encoding of a text file."""

from pathlib import Path

import chardet

from rarefault.errors import InputError, option


def text_encoding(path: Path, stated: str | None = None) -> str:
    """The encoding that the user states, or else the one that chardet finds in the whole file."""
    content = path.read_bytes()
    found = chardet.detect(content, max_bytes=len(content) + 1, prefer_superset=True)
    # A byte-order mark is no guess, so `stated` can be meant for the other files of a manifest.
    if stated and found["confidence"] < 1:
        return stated
    if found["encoding"] is None:
        raise InputError("it is not text, nor of a known format. Export it as CSV in UTF-8.")
    if content and found["confidence"] <= chardet.MINIMUM_THRESHOLD:
        raise InputError(
            "it is not in UTF-8, and has too few words to show its encoding. Name that, as in "
            f"{option('encoding', 'cp1252')} for Western Europe, cp1251 for Cyrillic or gbk for "
            "Chinese, or save the file as UTF-8."
        )
    return found["encoding"]
