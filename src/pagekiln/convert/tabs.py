"""The tabs of one browser, and which of them a document gets."""

from collections.abc import Sequence

from cachetools import LRUCache
from playwright.async_api import Browser

from pagekiln.convert.document import Document
from pagekiln.convert.page_box import PageRule
from pagekiln.convert.tab import Tab

# Each shared tab keeps one template's fonts and images decoded, and takes about 60 MB.
_SHARED_TABS = 3
# Two tabs take turns at scripted documents, one printing while the other is wiped. A few do not repay that.
_SECOND_TAB_AFTER = 5


class Tabs:
    def __init__(self, chromium: Browser) -> None:
        self._chromium = chromium
        self.page_rules_seen: LRUCache[int, Sequence[PageRule]] = LRUCache(200)
        self._own_documents = 0
        self._tabs: list[Tab] = []
        """The one that was used longest ago comes first."""

    @property
    def crashed(self) -> bool:
        return any(tab.crashed for tab in self._tabs)

    async def can_go_on(self) -> bool:
        return True

    async def take(self, document: Document, shared: bool) -> Tab:
        """A tab that holds nothing which `document` could not have loaded itself."""
        tab = await (self._shared(document) if shared else self._own(document))
        self._tabs.remove(tab)
        self._tabs.append(tab)
        return tab

    async def _shared(self, document: Document) -> Tab:
        kind = [tab for tab in list(self._tabs) if tab.shared and await self._keeps(tab)]
        if suitable := [tab for tab in kind if tab.suits(document)]:
            return max(suitable, key=lambda tab: len(tab.traffic.served))
        if len(kind) < _SHARED_TABS:
            return await self._open(shared=True)
        await kind[0].wipe()
        return kind[0]

    async def _own(self, document: Document) -> Tab:
        self._own_documents += 1
        kind = [tab for tab in self._tabs if not tab.shared]
        wanted = 2 if self._own_documents > _SECOND_TAB_AFTER else 1
        if len(kind) >= wanted and await self._keeps(kind[0]):
            if not kind[0].suits(document):
                await kind[0].wipe()
            return kind[0]
        return await self._open(shared=False)

    async def _keeps(self, tab: Tab) -> bool:
        if await tab.usable():
            return True
        self._tabs.remove(tab)
        await tab.close()
        return False

    async def _open(self, shared: bool) -> Tab:
        tab = Tab(shared)
        self._tabs.append(tab)
        await tab.open(self._chromium)
        return tab

    async def abandon(self) -> None:
        for tab in self._tabs:
            await tab.abandon()


class OnlyTab(Tabs):
    """In a single process, tabs would share a locale and a time zone, and closing one ends the browser."""

    async def can_go_on(self) -> bool:
        return not self._tabs or await self._tabs[0].usable()

    async def take(self, document: Document, shared: bool) -> Tab:
        if not self._tabs:
            return await self._open(shared)
        tab = self._tabs[0]
        # A document that is printed a second time goes on in a tab that would otherwise be replaced.
        await tab.usable()
        if tab.shared != shared or not tab.suits(document):
            await tab.become(shared)
        return tab
