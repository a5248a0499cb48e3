"""A student's Markdown as HTML that is safe to show, and that survives being read as Markdown."""

import base64
import html
import re
from collections.abc import Callable

import nh3
from bs4 import BeautifulSoup
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath

from autograder.marking import formulas

MAX_MARKDOWN = 50_000  # characters of one cell, without its pictures; more is shown as typed

FindPicture = Callable[[str], str | None]  # from an address to a data URI

_PICTURE = r"data:image/(?:png|jpeg|gif|webp|bmp|svg\+xml);base64,[A-Za-z0-9+/=]+"
_TAGS = {
    *("p", "br", "hr", "div", "span", "blockquote", "pre", "code", "kbd", "tt", "img", "center"),
    *("b", "i", "u", "s", "em", "strong", "del", "ins", "mark", "small", "sub", "sup"),
    *("h1", "h2", "h3", "h4", "h5", "h6", "ul", "ol", "li", "dl", "dt", "dd", "figure"),
    *("figcaption", "table", "caption", "thead", "tbody", "tfoot", "tr", "th", "td"),
}
_SPANS = {"colspan", "rowspan"}
_ATTRIBUTES = {"img": {"src", "alt", "width"}, "ol": {"start"}, "td": _SPANS, "th": _SPANS}
_STYLES = {
    "img": {"style": "max-width:100%"},
    **{tag: {"style": "border:1px solid #8886;padding:.2em .6em"} for tag in ("td", "th")},
}
# MathJax commands that make links, load code or restyle the page.
_ACTIVE_TEX = re.compile(r"\\(?=href|require|style|class|cssId|mmlToken|bbox|unicode)")


class _Renderer(IPythonRenderer):
    def block_code(self, code: str, info: str | None = None) -> str:
        return as_typed(code)

    def image(self, text: str, url: str, title: str | None = None) -> str:
        return f'<img src="{html.escape(url)}" alt="{html.escape(text)}">'

    def inline_math(self, body: str) -> str:
        return formulas.as_mathml(body, super().inline_math(body), is_block=False)

    def block_math(self, body: str) -> str:
        return formulas.as_mathml(body, super().block_math(body), is_block=True)

    def latex_environment(self, name: str, body: str) -> str:
        tex = rf"\begin{{{name}}}{body}\end{{{name}}}"
        return formulas.as_mathml(tex, super().latex_environment(name, body), is_block=True)

    def safe_url(self, url: str) -> str:
        return html.escape(url)  # it is only ever shown as text


def data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{base64.b64encode(content).decode()}"


def as_typed(text: str) -> str:
    return f"<pre><code>{html.escape(text)}</code></pre>"


def from_markdown(text: str, find_picture: FindPicture) -> str:
    """What JupyterLab shows, with links as text."""
    pasted: dict[str, str] = {}

    def set_aside(picture: re.Match[str]) -> str:
        pasted[name := f"pasted:{len(pasted)}"] = picture[0]
        return name

    text = re.sub(_PICTURE, set_aside, text)
    if len(text) > MAX_MARKDOWN:
        return safe(as_typed(text))
    try:
        page = MarkdownWithMath(_Renderer(escape=False, exclude_anchor_links=True)).render(text)
        return from_html(page, lambda address: pasted.get(address) or find_picture(address))
    except RecursionError:
        return safe(as_typed(text))


def from_html(page: str, find_picture: FindPicture) -> str:
    soup = BeautifulSoup(f"<div>{page}</div>", "html.parser")
    for link in soup("a", href=True):
        if link.get_text() != link["href"]:
            link.insert(0, "[")
            link.append(f"]({link['href']})")
    for image in soup("img"):
        address = str(image.get("src", ""))
        picture = address if address.startswith("data:") else find_picture(address)
        if picture and re.fullmatch(_PICTURE, picture):
            image["src"] = picture
        else:
            image.replace_with(f"[A picture that cannot be shown here: {address[:200]}]")
    return safe(str(soup))


def safe(page: str) -> str:
    """Sanitised, and on one line, which Markdown leaves as it is."""
    cleaned = nh3.clean(
        page,
        tags=_TAGS | formulas.TAGS,
        clean_content_tags={"script", "style"},
        attributes=_ATTRIBUTES | dict.fromkeys(formulas.TAGS, formulas.ATTRIBUTES),
        attribute_filter=_only_embedded_pictures,
        set_tag_attribute_values=_STYLES,
        url_schemes={"data"},
    )
    cleaned = _ACTIVE_TEX.sub("\\\\\N{ZERO WIDTH SPACE}", cleaned)
    return "<div>" + cleaned.replace("\n", "&#10;").replace("\r", "") + "</div>"


def _only_embedded_pictures(tag: str, attribute: str, value: str) -> str | None:
    return None if attribute == "src" and not re.fullmatch(_PICTURE, value) else value
