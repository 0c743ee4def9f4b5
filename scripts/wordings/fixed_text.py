"""Finds the text of a signature's pattern that its source must contain."""

import re

TOKEN = re.compile(r"\\x[0-9a-f]{2}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?(?:P<\w+>|[a-zA-Z]*[:)])|\{\d+,?\d*\}|.")
# What the language or the logger adds to the words that the source has.
ADDED = re.compile(r"^[\w.]*(?:Error|Exception): |^Check failed: ")
WORDS_IN_A_ROW = 4
SHORTEST = 8


def alternatives_of(pattern: str) -> list[str]:
    """Splits it at each | outside its groups."""
    parts, depth = [""], 0
    for token in TOKEN.findall(pattern):
        depth += token.startswith("(") - token.endswith(")") if token[0] in "()" else 0
        if token == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def fixed_text(alternative: str) -> str:
    """Its longest run of plain characters; empty if that is too short to tell a source by."""
    runs = [""]
    for token in TOKEN.findall(alternative):
        if token in ("?", "*") or token.startswith("{0"):
            runs[-1:] = [runs[-1][:-1], ""]
        elif re.fullmatch(r"\\\W|[^\\.+^$|()]", token):
            runs[-1] += token[-1]
        else:
            runs.append("")
    longest = max((ADDED.sub("", run).strip(" .,:;'\"`()[]") for run in runs), key=len)
    return longest if len(longest) >= SHORTEST else ""


def phrases_of(text: str) -> list[str]:
    """A source builds a message from pieces, so any few words of it in a row count."""
    words = text.split(" ")
    rows = [" ".join(words[at : at + WORDS_IN_A_ROW]) for at in range(len(words) - WORDS_IN_A_ROW + 1)]
    return [row for row in rows if len(row) >= 2 * SHORTEST] or [text]
