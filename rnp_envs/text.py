"""Users' text: decoded from a file's bytes, and made safe to write into a label or a field."""

from bs4.dammit import UnicodeDammit

# For a file without a byte order mark. Guessing by statistics misreads short tables, which are mostly digits.
_ENCODINGS = ["utf-8", "windows-1252", "latin-1"]


def decode(content: bytes) -> str:
    return UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup or ""


def printable(text: str) -> str:
    """The text without the line breaks and control codes that would break out of its place."""
    return "".join(character if character.isprintable() else " " for character in text)
