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
# Event handlers; link colours, which stay with the tab; and what depends on a layout for the screen.
_OWN_ORIGIN_ATTRIBUTE = r"on[a-z]{3,40}\s*=|[av]?link\s*=|(?:image)?srcset|autofocus|shadowrootmode"
# Any `<` may start a tag. A tag that is too odd or too long to read counts as having such an attribute.
_TAG_WITH_ATTRIBUTE = re.compile(
    rf"""<[a-z][^\s/><]*+
    (?: [\s/]*+ (?!{_OWN_ORIGIN_ATTRIBUTE}) [^\s/><=]++
        (?: \s*+=\s*+ (?: "[^"]*+" | '[^']*+' | [^\s><]*+ ) )? ){{0,100}}+
    [\s/]*+ [^>]""",
    re.VERBOSE,
)
# Reading the tags is slow, so these first look anywhere. Starting with letters, they are found faster.
_HANDLER = re.compile(r"""on(?<=[\s/"']on)[a-z]{3,40}\s*=""")
_LINK_COLOUR = re.compile(r"""link(?:(?<=[\s/"']link)|(?<=[\s/"'][av]link))\s*=""")
_NEEDS_SCREEN = ("srcset", "autofocus", "shadowrootmode")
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
# How a document without scripts can name a file, and the escapes that could spell one of those ways.
_NAMES_A_FILE = ("url(", "image", "@import", "src", "<link", "<svg", "\\", "&#", "&lpar", "&commat")
_BACKGROUND = re.compile(r"background\s*=")


def may_load_files(html: str | None) -> bool:
    text = (html or "").lower()
    return any(word in text for word in _NAMES_A_FILE) or bool(_BACKGROUND.search(text))


def can_share_tab(html: str | None) -> bool:
    text = (html or "").lower()
    if _NEEDS_OWN_ORIGIN.search(text) or _META.search(text):
        return False
    is_suspect = (
        _HANDLER.search(text) or _LINK_COLOUR.search(text) or any(word in text for word in _NEEDS_SCREEN)
    )
    return not (is_suspect and _TAG_WITH_ATTRIBUTE.search(text))
