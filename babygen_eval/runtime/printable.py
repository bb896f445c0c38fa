"""Users' text, made safe for a terminal or a line of a file."""


def printable(text: str) -> str:
    """Control characters, which could move the cursor or start another line, become spaces."""
    return "".join(character if character.isprintable() else " " for character in text)
