"""Split captions as COCO's evaluation does, without Java.

That is Penn Treebank tokenisation in lower case, with punctuation dropped.
"""

import re

_BRACKETS = dict(zip('()[]{}', '-lrb- -rrb- -lsb- -rsb- -lcb- -rcb-'.split(), strict=True))
_PLAIN = str.maketrans({'\u2019': "'", '\u2018': "'", '\u201c': '"', '\u201d': '"'})
_ABBREVIATIONS = 'mr|mrs|ms|dr|st|jr|sr|mt|ave|blvd|rd|etc|vs|inc|co|corp|ltd|bros|ft|dept'
_WORD = r"(?:[dol]'(?=[^\W\d_]{2}))?[^\W_]+"
_CLITIC = r"(?:n't|'(?:s|m|d|re|ve|ll))(?![^\W\d_])"
_TOKEN = re.compile(
    rf"""
      {_CLITIC} | 'n' | '(?:n|em|til|[2-9]0s)\b
    | [^\W_]+?(?=n't\b) | can(?=not\b) | (?:gon|wan)(?=na\b) | got(?=ta\b)
    | (?:[a-z]\.){{2,}}(?![^\W_]) | (?:{_ABBREVIATIONS})\.(?![a-z]) | [a-z]\.(?=\ )
    | [a-z][^\W_]*(?:[.!?][a-z][^\W_]*)+(?:-{_WORD})*
    | \d*(?:[.,:]\d+)+(?:-{_WORD})* | (?<![^\W_])[-+]\d+\b
    | [a-z]{{1,2}}&[a-z]{{1,2}}\b
    | {_WORD}(?:[-_/]{_WORD})*
    | [!?]{{2,}} | \#[^\W\d_]+ | [^\w\s'"`.?!,:;\-\u2013\u2014\u2026]
    """,
    re.VERBOSE,
)


def tokenize(caption: str) -> list[str]:
    tokens = _TOKEN.findall(caption.lower().translate(_PLAIN))
    return [_BRACKETS.get(token, token) for token in tokens]


def detokenize(tokens: list[str]) -> str:
    """Join tokens into readable text that splits into the same tokens again."""
    brackets = {name: bracket for bracket, name in _BRACKETS.items()}
    text = ' '.join(brackets.get(token, token) for token in tokens)
    return re.sub(rf'(?<=\w) (?={_CLITIC})', '', text)
