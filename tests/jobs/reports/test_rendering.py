from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from jobs.reports.document import Bullets, Document, Facts, Paragraph, Quote, Section, Table, visible
from jobs.reports.markdown import as_markdown
from jobs.reports.page import as_html

PIECES = [
    "<script>",
    "</pre>",
    "![x](y)",
    "```",
    "*",
    "_",
    "|",
    "\\",
    "&lt;",
    "# ",
    "- ",
    "1. ",
    "---",
    "\n",
    "a",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def through_markdown(document):
    return MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(document))


def everywhere(text):
    blocks = [Paragraph(text), Bullets([text]), Table(["cell"], [[text]]), Facts({"fact": text}), Quote(text)]
    return Document(text, "byline", [Section(text, blocks)])


@pytest.mark.parametrize("render", [as_html, through_markdown])
@given(st.lists(st.sampled_from(PIECES), max_size=6).map(lambda pieces: "".join(pieces) + "z"))
@example("<img src=x onerror=alert(1)> [a](javascript:b) <http://example.org> ~~c~~")
def test_text_stays_text(render, text):
    page, harmless = Page(render(everywhere(text))), Page(render(everywhere("z")))
    assert [tag for tag in page.tags if tag != "span"] == [tag for tag in harmless.tags if tag != "span"]
    assert "".join(page.text.split()).count("".join(text.split())) >= 7


def test_characters_that_hide_text_are_spelt_out():
    assert visible("a\x1b[2K\u202eb\r\n") == "a\\x1b[2K\\u202eb\n"
