"""Which file a partial's name means. The rule is the same in every engine."""

import posixpath

from pagekiln.formats.text import decode
from pagekiln.model.documents import ENDINGS, Template


def find_partial(template: Template, name: str) -> tuple[str, str] | None:
    """The path and text of a partial. A name that starts with a slash is a path from the root."""
    own = posixpath.dirname(template.name)
    folders = [""] if name.startswith("/") else ["", own, "partials", posixpath.join(own, "partials")]
    usual = ENDINGS[template.engine]
    endings = ["", *usual, *(f".html{ending}" for ending in usual), ".html"]
    for folder in dict.fromkeys(folders):
        for ending in endings:
            path = posixpath.normpath(posixpath.join(folder, name.lstrip("/") + ending))
            if (text := template.partials.get(path)) is not None:
                return path, text
            if (content := template.assets.get(path)) is not None:
                return path, decode(content, path)
    return None
