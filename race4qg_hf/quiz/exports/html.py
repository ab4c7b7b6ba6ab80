"""A page to print, in one file with no scripts: the pupil's sheet, then the key on a page of its own."""

from race4qg_hf.quiz.exports import markup, wording
from race4qg_hf.quiz.exports.markup import escape, paragraph
from race4qg_hf.quiz.schema import Item, Quiz

_STYLE = """
body { font: 11.5pt/1.45 Georgia, serif; max-width: 42em; margin: 2em auto; padding: 0 1em; overflow-wrap: anywhere }
h1, h2 { font-family: system-ui, sans-serif; line-height: 1.2; break-after: avoid }
h1 { font-size: 1.6em }
h2 { font-size: 1.15em; margin-top: 1.5em }
p { margin: 0 0 .6em }
.pupil { display: flex; gap: 2em }
.pupil span { flex: 1; border-bottom: 1px solid #777 }
.pupil span:first-child { flex: 2 }
.instruction, .skill { font-style: italic; color: #444 }
.items > li { break-inside: avoid; margin-bottom: 1em }
.items > li > p { margin-bottom: .25em }
.options { list-style: upper-alpha; padding-left: 1.8em }
.line { height: 1.9em; border-bottom: 1px solid #777 }
blockquote { margin: .3em 0; padding-left: .8em; border-left: 3px solid #bbb; color: #444 }
#key { break-before: page }
@media screen { #key { margin-top: 5em; border-top: 2px dashed #bbb } }
@media print { body { max-width: none; margin: 0; padding: 0 } }
@page { margin: 2cm }
"""


def render(quiz: Quiz, notes: list[str]) -> bytes:
    title = escape(wording.title(quiz))
    lines = [
        '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f"<title>{title}</title>\n<style>{_STYLE}</style>\n</head>\n<body>",
        '<section id="sheet">\n<p class="pupil"><span>Name:</span> <span>Date:</span></p>',
        f'<h1>{title}</h1>\n<p class="instruction">{wording.INSTRUCTION}</p>',
        *map(paragraph, wording.paragraphs(quiz)),
        '<h2>Questions</h2>\n<ol class="items">',
        *map(_question, quiz.items),
        f'</ol>\n</section>\n<section id="key">\n<h1>Answer key: {title}</h1>\n<ol class="items">',
        *map(_key, quiz.items),
        "</ol>\n</section>\n</body>\n</html>\n",
    ]
    return "\n".join(lines).encode()


def _question(item: Item) -> str:
    options = "".join(f"<li>{escape(option)}</li>" for option in item.options)
    listing = f'<ol class="options">{options}</ol>' if options else ""
    lines = '<div class="line"></div>' * wording.WRITING_LINES[item.type]
    return f"<li>{paragraph(wording.prompt(item))}{listing}{lines}</li>"


def _key(item: Item) -> str:
    skill = f' <span class="skill">({wording.skill(item)})</span>' if item.skill else ""
    answer = f"<p><strong>{escape(wording.key(item))}</strong>{skill}</p>"
    return f"<li>{paragraph(wording.prompt(item))}{answer}{markup.evidence(item)}</li>"
