"""A document with all that is not its text blanked out, so that every position stays as it was."""

import re
from collections.abc import Iterator

_TEX = re.compile(
    r"""\\begin\{(verbatim|lstlisting|minted|comment|tikzpicture|Verbatim)\}[\s\S]*?(?:\\end\{\1\}|\Z)
    | \\iffalse\b[\s\S]*?(?:\\fi\b|\Z) | \\end\{document\}[\s\S]*
    | \\verb\*?([^\sA-Za-z]).{0,200}?\2 | \\(?:url|href)\{[^}\n]{0,500}\}
    | (?P<kept>\\[\s\S]) | %.*""",
    re.VERBOSE,
)
_FRONT_MATTER = re.compile(r"\A---[ \t]*\n(?=[\w-]+:)[\s\S]*?\n(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_FENCE = re.compile(
    r"^[ \t]*(?P<fence>```+|~~~+)[ \t]*(?P<language>[^\n`]*)\n"
    r"(?P<code>[\s\S]*?)(?:^[ \t]*(?P=fence)[`~]*|\Z)",
    re.MULTILINE,
)
_MARKDOWN = re.compile(
    r"""<!--[\s\S]*?(?:-->|\Z) | ^[ \t]*(?:%|\#|//)[ \t]*symbayes:.* | ^(?:[ ]{0,3}>(?=[ \n]))+
    | </?(?:br|p|div|span|img|a|b|i|em|strong|center|details|summary|table|t[rdh]|h\d|[uo]l|li)
      (?:/?>|\s(?:/|[\w-]+=)[^<>\n]*>)
    | (?<=\])\((?:/|\#|http)[^()\s]*\) | https?://\S+ | `+""",
    re.MULTILINE | re.VERBOSE,
)
_MODEL = re.compile(
    r"<!--\s*symbayes:(?P<block>[\s\S]*?)(?:-->|\Z)|(?:%|^[ \t]*(?:#|//))[ \t]*symbayes:(?P<line>.*)",
    re.MULTILINE | re.IGNORECASE,
)
_LEADER = re.compile(r"\s*(?:(?:\#+|[•◦‣]|\(?(?:\d{1,2}|[a-h]|[ivx]{1,4})[.)]|\[\d+\])\s+(?![-+*/=×·−^]\s))+")
_BULLET = re.compile(r"\s*[-*+]\s+(?=.*[=~≈∝])")
_EMPHASIS = re.compile(
    r"(?<!\S)(\*\*|__)(?=\S)(.{1,200}?)(?<=\S)\1(?![\w(])|(?<!\S)([*_])(?=[A-Za-z])([A-Za-z .:]+)\3(?!\S)"
)


def blanked(text: str) -> str:
    return re.sub(r"[^\n]", " ", text)


def masked_tex(text: str) -> str:
    return _TEX.sub(lambda match: match["kept"] or blanked(match[0]), text)


def masked_markdown(text: str) -> str:
    """Code is not read, but a block of plain text is when the document has no other mathematics."""
    text = _FRONT_MATTER.sub(lambda match: blanked(match[0]), text)
    has_math = bool(re.search(r"\$\$|\$[^$\n]*=[^$\n]*\$|\\\[|```math", text))

    def fenced(match: re.Match[str]) -> str:
        language = match["language"].strip().lower()
        opening = blanked(text[match.start() : match.start("code")])
        closing = blanked(text[match.end("code") : match.end()])
        if language in ("math", "{math}") and closing:
            return "$$" + opening[2:] + match["code"] + closing[:-2] + "$$"
        if not has_math and language in ("", "text", "txt", "plain", "latex", "tex"):
            return opening + match["code"] + closing
        return blanked(match[0])

    text = _FENCE.sub(fenced, text)
    if has_math:
        text = re.sub(r"(?<![$`])`[^`\n]+`(?!\$)", lambda match: blanked(match[0]), text)
    return _MARKDOWN.sub(lambda match: blanked(match[0]), text)


def without_math_comments(formula: str) -> str:
    """In Markdown, 9% is a percentage; any other % starts a comment."""
    return re.sub(r"(?<![\\\d])(?<!\d )%.*", lambda match: blanked(match[0]), formula)


def model_comments(text: str) -> Iterator[tuple[int, str]]:
    """Where each model starts, and its text. Comments on adjacent lines make one model."""
    start = end = 0
    pieces: list[str] = []
    for match in _MODEL.finditer(text):
        group = match.lastgroup or 0
        between = text[end : match.start()].replace("%", "")
        if pieces and (between.strip() or between.count("\n") > 1):
            yield start, "".join(pieces)
            pieces = []
        if pieces:
            pieces.append("\n" * text.count("\n", end, match.start(group)) or ";")
        else:
            start = match.start(group)
        pieces.append(match[group].strip(" \t"))
        end = match.end()
    if pieces:
        yield start, "".join(pieces)


def without_layout(lines: list[str], markdown: bool) -> Iterator[str]:
    """Bullets, numbering, emphasis, rules and tables are not mathematics."""
    bulleted = [bool(_BULLET.match(line)) for line in ["", *lines, ""]]
    for number, line in enumerate(lines, 1):
        if not re.search(r"[^\W_]", line) or (line.count("|") > 2 and line.lstrip()[:2] == "| "):
            yield " " * len(line)
            continue
        bullet = _BULLET.match(line)
        in_list = markdown or bulleted[number - 1] or bulleted[number + 1]
        if bullet and (in_list or re.match(r"P\(|[A-Z][a-z]{2}", line[bullet.end() :])):
            line = " " * bullet.end() + line[bullet.end() :]
        if leader := _LEADER.match(line):
            line = " " * leader.end() + line[leader.end() :]
        yield _EMPHASIS.sub(lambda match: (match[2] or match[4]).center(len(match[0])), line)
