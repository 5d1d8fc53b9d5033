"""Whether a document may share a tab, told from its text. In doubt it may not: its own is always right."""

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
# Event handlers, and link colours, which stay with the tab.
_ATTRIBUTE = re.compile(r"""[\s/"'](?:on[a-z]{3,40}|[av]?link)\s*=""")
_HTTP_EQUIV = re.compile(r"""http-equiv(?!\s*=\s*["']?(?:content-type|x-ua-compatible))""")
# What these show depends on a layout for the screen.
_NEEDS_SCREEN = ("srcset", "autofocus", "shadowrootmode")


def can_share_tab(html: str) -> bool:
    text = html.lower()
    return not (
        _NEEDS_OWN_ORIGIN.search(text)
        or _ATTRIBUTE.search(text)
        or _HTTP_EQUIV.search(text)
        or any(word in text for word in _NEEDS_SCREEN)
    )
