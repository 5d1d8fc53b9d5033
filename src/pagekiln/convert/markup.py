"""What a document might do, told from its text. In doubt it might: the careful way is always right."""

import re

_NEEDS_OWN_ORIGIN = re.compile(
    r"""
    <(?: script | i?frame | object | embed | fencedframe  # run scripts
       | video | audio | marquee | animate | set\b        # move by themselves
       | base\b                                           # stays with the tab
       | (?:link|style)\b [^<>]{0,2000} \btitle\s*= )     # picks a style set, which stays with the tab
    """,
    re.VERBOSE,
)
# Event handlers, and link colours, which stay with the tab. Starting with letters, these are found faster.
_HANDLER = re.compile(r"""on(?<=[\s/"']on)[a-z]{3,40}\s*=""")
_LINK_COLOUR = re.compile(r"""link(?:(?<=[\s/"']link)|(?<=[\s/"'][av]link))\s*=""")
# Most of what a <meta> sets stays with the tab, so only the common harmless ones pass.
_META = re.compile(
    r"""<meta\b(?!
        \s+ charset \s*=\s* ["']? [\w-]+ ["']? \s*/?>
      | \s+ (?:name|http-equiv) \s*=\s* ["']?
        (?:viewport|author|description|keywords|generator|robots|content-type|x-ua-compatible) ["']?
        \s+ content \s*=\s* (?: "[^"]{0,2000}" | '[^']{0,2000}' ) \s*/?>
    )""",
    re.VERBOSE,
)
# What these show depends on a layout for the screen.
_NEEDS_SCREEN = ("srcset", "autofocus", "shadowrootmode")
# How a document without scripts can name a file, and the escapes that could spell one of those ways.
_NAMES_A_FILE = ("url(", "image", "@import", "src", "<link", "<svg", "\\", "&#", "&lpar", "&commat")
_BACKGROUND = re.compile(r"background\s*=")


def may_load_files(html: str | None) -> bool:
    text = (html or "").lower()
    return any(word in text for word in _NAMES_A_FILE) or bool(_BACKGROUND.search(text))


def can_share_tab(html: str | None) -> bool:
    text = (html or "").lower()
    patterns = _NEEDS_OWN_ORIGIN, _HANDLER, _LINK_COLOUR, _META
    return not (any(each.search(text) for each in patterns) or any(word in text for word in _NEEDS_SCREEN))
