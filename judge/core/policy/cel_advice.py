"""What to tell someone who writes a condition as they would say it."""

import re

_TEXT = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'""")
_SLIPS = (
    (r"[“”„‘’«»]", 'Use straight quotes, as in "text", and not curly ones.'),
    (r"=>|=<", "Write >= or <=, with the equals sign last."),
    (r"(?<![=!<>])=(?![=<>])|={3}", "To compare, write ==, with two equals signs."),
    (r"<>", "Write != for <>."),
    (r"(?i)(?<![\w.])and\b", "Write && for and."),
    (r"(?i)(?<![\w.])or\b", "Write || for or."),
    (r"(?i)(?<![\w.])not\b", "Write ! for not, as in !(x in y)."),
    (r"(?<!&)&(?!&)|(?<!\|)\|(?!\|)", "Write && and ||, each with two signs."),
    (r"[$€£¥] ?\d|\d ?[$€£¥]", "Write an amount as a plain number, such as 200, with no currency sign."),
    (r"[<>=] ?\$?\d{1,3},\d{3}\b", "Write a number with no commas, such as 1000."),
)
_OTHER_LANGUAGES = {"True": "true", "False": "false", "None": "null"}


def syntax_advice(source: str) -> str:
    code = _TEXT.sub('""', source)
    return " ".join(advice for pattern, advice in _SLIPS if re.search(pattern, code))


def name_advice(name: str) -> str:
    if name in _OTHER_LANGUAGES:
        return f"Write {_OTHER_LANGUAGES[name]}."
    return f'For an argument write params.{name}, and for text "{name}", in quotes.'
