"""Users' text, made safe to write into a label or a field."""


def printable(text: str) -> str:
    """The text without the line breaks and control codes that would break out of its place."""
    return "".join(character if character.isprintable() else " " for character in text)
