"""A diagnosis for a mistake that is not the only one: without what vouches for the rest."""

import re

# Such as "`P` is right", "Termination is mended" and "The range has the right width".
VOUCHING = re.compile(
    r"(?P<subject>[^,]+?) (?:(?P<verb>is|are) (?:right|mended|dealt with|there|\w+ now|right now"
    r"|right for (?P<scope>[^,]+)|\w+, as (?:it|they) should be|in the right \w+)"
    r"|has the right \w+|has its own [\w ]+|works?)(?:\.|, (?:but|and) (?P<rest>.+))"
)
COUNTING = re.compile(r"^(One bug is left|Two things remain)[:.] ?")
LIMITED = re.compile(r"^Your \w+ is right (?:until|except when) (.+?), (?:when|where) ")
# The rest of the sentence leans on the subject of the part that is dropped.
LEANING = re.compile(r"^(that of|those|the others|the first is|the \w+s'|before it|every later) ")
ALONE = "One mistake alone would make your result "


def apart(diagnosis: str) -> str:
    sentences = re.split(r"(?<=[.?]) (?=[A-Z`])", diagnosis)
    return " ".join(filter(None, map(_modest, sentences)))


def _modest(sentence: str) -> str:
    sentence = _opening(LIMITED.sub(r"When \1, ", COUNTING.sub("", sentence)))
    if not (vouched := VOUCHING.fullmatch(sentence)):
        return re.sub("^Your result is ", ALONE, sentence)
    subject, rest = vouched["subject"], vouched["rest"] or ""
    if re.match("(it|they) ", rest):
        return f"{subject} {rest.partition(' ')[2]}"
    if re.fullmatch(r"in \w+ order\.", rest):
        return f"{subject} {vouched['verb']} {rest}"
    if rest.startswith("its "):
        return f"{subject}'s {rest.partition(' ')[2]}"
    if rest and (vouched["scope"] or LEANING.match(rest)):
        return f"Leaving aside {vouched['scope'] or subject[0].lower() + subject[1:]}, {rest}"
    return _opening(rest)


def _opening(clause: str) -> str:
    """A symbol, such as γ or `u`, keeps its case."""
    return clause[0].upper() + clause[1:] if re.match(r"[a-z]{2}|a ", clause) else clause
