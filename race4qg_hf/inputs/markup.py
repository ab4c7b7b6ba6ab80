"""Take the text out of HTML. Markdown and DOCX are read by converting them to HTML first."""

import io
import re
import zipfile
from typing import Any

from race4qg_hf.inputs.passage import MAX_WORDS, clean_characters, has_more_words
from race4qg_hf.models.segmentation import FINISHED

BLOCKS = (
    *("p", "div", "blockquote", "pre", "hr", "h1", "h2", "h3", "h4", "h5", "h6", "address", "center", "summary"),
    *("ul", "ol", "li", "dl", "dt", "dd", "table", "caption", "tr", "td", "th", "figure", "figcaption"),
    *("main", "article", "section", "header", "footer", "aside", "details", "fieldset", "form"),
)
# What a reader never sees, the site around the text, and the marks that link to notes.
NOT_TEXT = """
    //title | //script | //style | //noscript | //template | //svg | //iframe | //object | //video | //audio
    | //button | //select | //textarea | //dialog | //rt | //rp | //del | //s
    | //*[@hidden or @aria-hidden='true' or contains(translate(@style, ' ', ''), 'display:none')]
    | //nav | //aside | //footer | //header[.//a and not(.//h1 or ancestor::main or ancestor::article)]
    | //*[@role='navigation' or @role='banner' or @role='contentinfo' or @role='complementary' or @role='search']
    | //sup[a[starts-with(@href, '#')]] | //a[starts-with(@href, '#')][.='↑' or .='¶' or .='#' or .='↩︎']
"""
FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(?:[\w-]+:.*\n)(?:.+\n){0,100}?---[ \t]*\n")
# A line end inside a split word stays, for `clean_passage` to close up.
SOURCE_SPACE = re.compile(r"(?!(?<=\w[-\xad])\n)[ \t\r\n\f]+")
POWERS = str.maketrans("0123456789-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻")
LONGEST_DATA_CELL = 80
# Converting is slow. A source this far over the limit is returned as it is, for the length check to refuse.
HOPELESS_WORDS = 2 * MAX_WORDS


def html_text(html: str) -> str:
    """Return the page's own text, with a blank line after each block."""
    from lxml import etree
    from lxml.html import HTMLParser

    # Without `huge_tree`, libxml2 stops silently at a depth of 256, which a page of unclosed tags soon reaches.
    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    page = etree.fromstring(html.encode(errors="replace"), parser)
    if page is None:
        return ""
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("the parser gave up before the end")
    # Renaming, then stripping, keeps the text that follows each element.
    for element in page.xpath(NOT_TEXT):
        if element.tag not in ("html", "body"):
            element.tag = "dropped"
    etree.strip_elements(page, "dropped", with_tail=False)
    main = page.xpath("//main | //*[@role='main']")
    root = main[0] if len(main) == 1 else page
    rough = etree.tostring(root, method="text", encoding=str)
    return rough if has_more_words(rough, HOPELESS_WORDS) else _text(root)


def markdown_text(markdown: str) -> str:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.footnote import footnote_plugin

    if has_more_words(markdown, HOPELESS_WORDS):
        return markdown
    # Indented paragraphs are far likelier than code in a reading passage.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable("code").use(footnote_plugin)
    return html_text(parser.render(FRONT_MATTER.sub("", clean_characters(markdown))))


def docx_text(content: bytes) -> str:
    import mammoth

    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = b"".join(archive.read(name) for name in archive.namelist() if name.startswith("word/document"))
    rough = re.sub(r"<[^<>]*>", "", xml.decode(errors="replace").replace("</w:p>", " "))
    if has_more_words(rough, HOPELESS_WORDS):
        return rough
    # The style map drops Word's table of contents, which repeats the headings with page numbers.
    contents = "\n".join(f"p[style-name='toc {level}'] => !" for level in range(1, 10))
    return html_text(
        mammoth.convert_to_html(io.BytesIO(content), convert_image=lambda image: [], style_map=contents).value
    )


def _text(root: Any) -> str:
    from lxml.etree import iterwalk

    pieces: list[str] = []
    row_starts: list[int] = []
    preformatted = 0
    for event, element in iterwalk(root, events=("start", "end")):
        tag, opening = element.tag, event == "start"
        if tag == "pre":
            preformatted += 1 if opening else -1
        elif tag == "tr" and opening:
            row_starts.append(len(pieces))
        elif tag == "tr":
            start = row_starts.pop()
            pieces[start:] = [_row("".join(pieces[start:]))]
        pieces.append("\n\n" if tag in BLOCKS else "\n" if tag == "br" and opening else "")
        text = (element.text if opening else element.tail if element is not root else "") or ""
        if tag == "sup" and opening and re.fullmatch(r"[-−]?[0-9]+", text):
            text = text.translate(POWERS)  # or 10 to the 6th would read as 106
        pieces.append(text if preformatted else SOURCE_SPACE.sub(" ", text))
    return re.sub(r"\n +", "\n", "".join(pieces))


def _row(text: str) -> str:
    """Keep a row of data together in one line. A table that only lays out prose gives paragraphs."""
    cells = [" ".join(cell.split()) for cell in text.split("\n\n") if cell.strip()]
    if any(len(cell) > LONGEST_DATA_CELL or FINISHED.search(cell.removesuffix(":")) for cell in cells[:-1]):
        return text
    return " ".join([*(cell if cell.endswith(":") else f"{cell}," for cell in cells[:-1]), *cells[-1:]])
