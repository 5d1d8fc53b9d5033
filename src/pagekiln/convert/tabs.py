"""The tabs of one browser, and which of them a document gets."""

from collections.abc import Sequence

from cachetools import LRUCache
from playwright.async_api import Browser

from pagekiln.convert.document import Document
from pagekiln.convert.page_box import PageRule
from pagekiln.convert.tab import Tab

# Each shared tab keeps one template's fonts and images decoded, and takes about 60 MB.
_SHARED_TABS = 3


class Tabs:
    def __init__(self, chromium: Browser) -> None:
        self._chromium = chromium
        self.page_rules_seen: LRUCache[int, Sequence[PageRule]] = LRUCache(200)
        self._tabs: list[Tab] = []
        """The one that was used longest ago comes first."""

    @property
    def crashed(self) -> bool:
        return any(tab.crashed for tab in self._tabs)

    async def take(self, document: Document, shared: bool) -> Tab:
        """A tab that holds nothing which `document` could not have loaded itself."""
        for tab in [tab for tab in self._tabs if tab.shared == shared]:
            if not await tab.usable():
                self._tabs.remove(tab)
                await tab.close()
        kind = [tab for tab in self._tabs if tab.shared == shared]
        if suitable := [tab for tab in kind if tab.suits(document)]:
            tab = max(suitable, key=lambda tab: len(tab.traffic.served))
        elif len(kind) >= (_SHARED_TABS if shared else 1):
            tab = kind[0]
            await tab.wipe()
        else:
            tab = Tab(shared)
            self._tabs.append(tab)
            await tab.open(self._chromium)
        self._tabs.remove(tab)
        self._tabs.append(tab)
        return tab

    async def abandon(self) -> None:
        for tab in self._tabs:
            await tab.abandon()
