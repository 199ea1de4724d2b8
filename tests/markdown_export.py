"""Turns a Sphinx page into Markdown with the habits of the vendor's export."""

import re

from bs4 import BeautifulSoup


def export(html, quote_marks=False):
    """`quote_marks` puts them into cells too, as the newer exports do."""
    main = BeautifulSoup(html, "lxml").find(role="main")
    for link in main.select("a.headerlink"):
        link.decompose()
    return "\n\n".join(_blocks(main, quote_marks)) + "\n\nLast Published: Oct 10, 2025\n"


def _inline(tag):
    text = tag.get_text().strip().replace("_", "\\_").replace("*", "\\*")
    return text.replace("<", "&lt;").replace(">", "&gt;")


def _blocks(parent, marks):
    for tag in parent.find_all(recursive=False):
        if re.fullmatch(r"h\d", tag.name):
            yield "#" * int(tag.name[1]) + " " + _inline(tag)
        elif tag.name == "p" or "math" in tag.get("class", ()):
            yield re.sub(r"\n\s*", "\n", _inline(tag))
        elif tag.name == "pre":
            yield tag.get_text().strip().replace("\n", "\n    ")
        elif tag.name in ("ul", "ol"):
            yield "\n".join(_bullet(item) for item in tag.find_all("li", recursive=False))
        elif tag.name == "table":
            rows = [
                [_cell(cell, marks) for cell in row.find_all(["td", "th"])]
                for row in tag.find_all("tr")
            ]
            rows.insert(1, ["---"] * len(rows[0]))
            yield "\n".join(f"| {' | '.join(row)} |" for row in rows)
        else:
            yield from _blocks(tag, marks)


def _bullet(item):
    first, *nested = [" ".join(_inline(paragraph).split()) for paragraph in item.find_all("p")]
    quoted = "\n>     - ".join(nested)
    return f"- {first}" + (f"\n\n> \n> \n> - {quoted}\n" if nested else "")


def _cell(cell, marks):
    if not cell.find("ul"):
        return " ".join(_inline(cell).split())
    return cell.decode_contents().strip().replace("\n", "<br>> " if marks else "<br>")
