"""Markdown and $maths$ as HTML that runs no script and fetches nothing. What cannot be set stays as it was typed."""

import re
from functools import cache, lru_cache
from html import escape

import nh3
from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from math_core import LatexError, LatexToMathML
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath.index import dollarmath_plugin, math_inline_dollar

_LONGEST_TEXT, _MOST_TABLE_CELLS = 20_000, 50_000
_LONGEST_LATEX, _LONGEST_MATHML = 1_000, 20_000

_HTML = "a b blockquote br code details div em h1 h2 h3 h4 h5 h6 hr i li ol p pre s span strong sub summary sup ul"
_TABLES = "table tbody td th thead tr"
_MATHML = (
    "math menclose mfrac mi mmultiscripts mn mo mover mprescripts mroot mrow mspace msqrt mstyle msub msubsup msup "
    "mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent accentunder display displaystyle form largeop linethickness lspace mathvariant maxsize minsize "
    "movablelimits notation rspace scriptlevel stretchy style symmetric width"
)
_STYLES = "border-left border-right border-top justify-items padding-left padding-right text-align"


def _harmless(tag: str, attribute: str, value: str) -> str | None:
    """A length that the writer chooses could push the rest of the page out of sight."""
    is_length = attribute in ("width", "linethickness")
    return None if is_length and not re.fullmatch(r"0|[0-2](\.\d+)?em", value) else value


_CLEANER = nh3.Cleaner(
    tags=set(f"{_HTML} {_TABLES} {_MATHML}".split()),
    attributes={tag: set(_MATHML_ATTRIBUTES.split()) for tag in _MATHML.split()}
    | {"a": {"href"}, "details": {"open"}, "ol": {"start"}, "span": {"lang"}, "td": {"style"}, "th": {"style"}},
    attribute_filter=_harmless,
    filter_style_properties=set(_STYLES.split()),
    url_schemes={"http", "https", "mailto"},
)
_LATEX = LatexToMathML(allow_unreliable_rendering=True, max_expansions=100)


@lru_cache(maxsize=1024)
def as_html(text: str, authored: bool = False) -> str:
    """In what was `authored` for a lesson, simple HTML tags count. In an answer or a comment they are text."""
    text = text.encode(errors="replace").decode()
    if len(text) > _LONGEST_TEXT or text.count("|") * text.count("\n") > _MOST_TABLE_CELLS:
        return f'<div class="prose"><pre>{escape(text)}</pre></div>'
    return f'<div class="prose">{_CLEANER.clean(_markdown(authored).render(text))}</div>'


class _Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A page may be opened anywhere, so only a whole address leads somewhere."""
        return url.lower().startswith(("https://", "http://", "mailto:"))


@cache
def _markdown(authored: bool) -> MarkdownIt:
    markdown = _Markdown("js-default", {"html": authored, "breaks": not authored}).disable(["image", "reference"])
    markdown.use(amsmath_plugin, renderer=lambda latex: _formula(latex, display=True, fence=""))
    markdown.use(
        dollarmath_plugin,
        allow_labels=False,
        allow_space=False,  # With the next, this leaves "$5 and $6" as money.
        allow_digits=False,
        allow_blank_lines=False,
        double_inline=True,
        renderer=lambda latex, how: _formula(latex, how["display_mode"], "$$" if how["display_mode"] else "$"),
    )
    with_spaces = math_inline_dollar(allow_space=True, allow_digits=False, allow_double=True)

    def spaced(state: StateInline, silent: bool) -> bool:
        """As in Jupyter, "$ x $" is maths."""
        return state.src.startswith(("$ ", "$$"), state.pos) and with_spaces(state, silent)

    markdown.inline.ruler.before("math_inline", "spaced_math", spaced)
    return markdown


@lru_cache(maxsize=1024)
def _formula(latex: str, display: bool, fence: str) -> str:
    as_typed = f"<code>{escape(fence + latex + fence)}</code>"
    has_parameters = "#" in re.sub(r"\\.", "", latex)  # A macro that has them can double in size at each step.
    if has_parameters or len(latex) > _LONGEST_LATEX:
        return as_typed
    try:  # To TeX, all that follows the sign in "50%" is a comment.
        mathml = _LATEX.convert_with_local_state(re.sub(r"(?<!\\)%", r"\\%", latex), displaystyle=display)
    except LatexError:
        return as_typed
    return mathml if len(mathml) <= _LONGEST_MATHML else as_typed
