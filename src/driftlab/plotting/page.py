"""Rendering Markdown as one self-contained HTML file."""

import base64
import html
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from markdown_it import MarkdownIt

from driftlab.plotting.png import compact_png

_IMAGE_WIDTH = 1440  # pixels

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1a1a1a; background: #fff;
       max-width: 62rem; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
h3 { margin-top: 2.2rem }
img { max-width: 100%; width: 52rem }
table { border-collapse: collapse; display: block; overflow-x: auto; font-size: 0.82rem;
        font-variant-numeric: tabular-nums; margin: 1rem 0 }
th, td { padding: 0.2rem 0.5rem; border-bottom: 1px solid #e3e3e3; vertical-align: top }
th { border-bottom: 2px solid #888; vertical-align: bottom }
code { background: #f2f2f2; padding: 0 0.2em }
pre { overflow-x: auto; background: #f2f2f2; padding: 0.6rem; font-size: 0.8rem }
"""


def html_page(title: str, markdown: str, folder: Path) -> str:
    """Images are read from `folder` and embedded. HTML in the Markdown is escaped."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    tokens = parser.parse(markdown)
    image: Any
    for image in (c for token in tokens for c in token.children or () if c.type == "image"):
        with (folder / unquote(image.attrs["src"])).open("rb") as png:
            content = compact_png(png, _IMAGE_WIDTH)
        image.attrs["src"] = "data:image/png;base64," + base64.b64encode(content).decode()
    body = parser.renderer.render(tokens, parser.options, {})
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(title)}</title>\n<style>{_STYLE}</style>\n<body>\n{body}</body>\n</html>\n"
    )
