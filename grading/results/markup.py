"""Markdown and mathematics as HTML that needs no script, font or network."""

import functools
import html
import itertools
import re
from textwrap import dedent
from typing import Any

import jinja2
import latex2mathml.converter
import mistune
import nh3
from markupsafe import Markup

from grading.autograde.defuse import INLINE, inert_outputs, inlined
from grading.course.template import Json, text_of

MAX_TEXT, MAX_FORMULA = 50_000, 2000
# What Markdown must not touch: code and addresses, then mathematics, then a `*` that multiplies.
VERBATIM = re.compile(
    r"""(?P<code>```.*?```|`[^`\n]+`|\\[\\$*]|https?://[^\s)]+)
    |\$\$(?P<block>.+?)\$\$|\\\[(?P<bracketed>.{1,2000}?)\\\]
    |(?P<environment>\\begin\{(?P<kind>[a-z]+\*?)\}.{1,2000}?\\end\{(?P=kind)\})
    |\$(?P<inline>(?!\s)[^$]+?|(?=[^$\n]*?[\\^_=])[^$\n]+)\$|\\\((?P<round>.{1,2000}?)\\\)
    |(?<=[\w)\]])(?P<times>\*\*?)(?=[\w(]|-\d)""",
    re.DOTALL | re.VERBOSE,
)
ALIGNED = re.compile(r"(\\(?:begin|end))\{(?:aligned|eqnarray|gather|gathered|multline)\*?\}")
OPERATOR = re.compile(r"\\(?:log|ln|exp|tanh|sin|cos|max|min)(?= +[\w\\])(?! +\\(?:left|[bB]ig))")
PLACE, PICTURE = re.compile("\ue000(\\d+)\ue001"), "\ue002"
TAGS = """
    p br em strong code pre blockquote ul ol li hr table thead tbody tr th td math mi mn mo ms
    mtext mspace mrow mfrac msqrt mroot mstyle msub msup msubsup munder mover munderover mtable mtr
    mtd mpadded mphantom h4
"""
MATH_ATTRIBUTES = "display mathvariant stretchy fence form accent displaystyle columnalign width"
_markdown = mistune.create_markdown(escape=True, plugins=["table"])
_typed = mistune.create_markdown(escape=True, hard_wrap=True, plugins=["table", "url"])
_ATTRIBUTES = {"*": set(MATH_ATTRIBUTES.split()), "ol": {"start"}}
_cleaner = nh3.Cleaner(tags=set(TAGS.split()), attributes=_ATTRIBUTES)
_link_keeper = nh3.Cleaner(
    tags={*TAGS.split(), "a"},
    attributes=_ATTRIBUTES | {"a": {"href"}},
    url_schemes={"http", "https", "mailto"},
)


@functools.lru_cache(maxsize=512)
def rendered(text: str) -> Markup:
    """Anyone's Markdown. HTML in it stays text, links lose their targets, and TeX is MathML."""
    return _html(text, _markdown, _cleaner)


@functools.lru_cache(maxsize=64)
def question(text: str) -> Markup:
    """The course's own Markdown, with the pictures that are written into it."""
    return _pictured(text, _markdown)


@functools.lru_cache(maxsize=512)
def comment(text: str) -> Markup:
    """A marker's words, which also keep their links and line breaks."""
    return _html(text, _typed, _link_keeper)


def answer(cell: Json) -> Markup:
    """A student's cell: text with its line breaks and pictures, or code with its outputs."""
    if cell["cell_type"] == "code":
        shown = Markup("<pre>{}</pre>").format(text_of(cell)[:MAX_TEXT])
        for output in inert_outputs(cell.get("outputs")):
            for kind, data in output.get("data", {}).items():
                shown += _image(kind, data)
            if "text" in output:
                shown += Markup('<pre class="output">{}</pre>').format(output["text"])
        return shown
    return _pictured(inlined(text_of(cell), cell.get("attachments")), _typed)


def explanation(text: str) -> Markup:
    """What a check printed: sentences, and the indented lines that show a case."""
    shown = Markup()
    for indented, lines in itertools.groupby(text.splitlines(), lambda line: line[:1] == " "):
        block = "\n".join(lines)
        shown += Markup("<pre>{}</pre>").format(dedent(block)) if indented else rendered(block)
    return shown


def _pictured(text: str, markdown: mistune.Markdown) -> Markup:
    parts = INLINE.split(text.replace(PICTURE, ""))
    first, *rest = _html(PICTURE.join(parts[::3]), markdown, _cleaner).split(PICTURE)
    images = map(_image, parts[1::3], parts[2::3])
    return first + Markup().join(image + after for image, after in zip(images, rest))


def _image(kind: str, data: str) -> Markup:
    return Markup('<img alt="A picture" src="data:{};base64,{}">').format(kind, data)


def _html(text: str, markdown: mistune.Markdown, cleaner: nh3.Cleaner) -> Markup:
    kept: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        if found["code"]:
            return found[0]
        tex = found["inline"] or found["round"]
        display = "inline" if tex else "block"
        tex = tex or found["block"] or found["bracketed"] or found["environment"]
        kept.append(found["times"] or _mathml(tex, display))
        return f"\ue000{len(kept) - 1}\ue001"

    cut = text[:MAX_TEXT] + "\n\n*(Cut short here.)*" * (len(text) > MAX_TEXT)
    plain = VERBATIM.sub(set_aside, re.sub("[\ue000\ue001]", "", cut))
    page = re.sub(r"(</?h)[1-6]>", r"\g<1>4>", str(markdown(plain)))
    page = re.sub(r"<img [^>]*>", "[picture]", page)
    return Markup(cleaner.clean(PLACE.sub(lambda found: kept[int(found[1])], page)))


@functools.lru_cache(maxsize=2048)
def _mathml(tex: str, display: str) -> str:
    try:
        if len(tex) <= MAX_FORMULA:
            tex = tex.replace("<", r"\lt ").replace(">", r"\gt ").replace(PICTURE, "")
            tex = OPERATOR.sub(r"\g<0>\\,", tex)  # it would print "logp"
            # The converter lays out `align*`, but none of its relatives.
            return latex2mathml.converter.convert(ALIGNED.sub(r"\1{align*}", tex), display=display)
    except Exception:  # the converter has no common base class for its errors
        pass
    return f"<code>{html.escape(tex)}</code>"


@functools.cache
def page(name: str, package: str = __package__) -> jinja2.Template:
    loaders = [jinja2.PackageLoader(each, "") for each in (package, __package__)]
    pages = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters: dict[str, Any] = {"markdown": rendered, "comment": comment, "answer": answer}
    filters |= {"question": question, "explanation": explanation}
    pages.filters.update(filters, points=lambda x: f"{round(x, 2):g}")
    return pages.get_template(f"{name}.html")
