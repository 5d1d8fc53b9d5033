"""Reaches what a page's own scripts cannot: frames of any origin, and closed shadow roots."""

import contextlib
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from typing import Any

from pagekiln.convert.tab import FrameGoneError, Handle, Tab


@dataclass(frozen=True)
class Frame:
    """The main frame or one inside it, as seen from the product's own world there."""

    tab: Tab
    world: int | None = None
    """That of the main frame is the tab's."""
    parent: Frame | None = None
    owner: Handle | None = None
    """Its element, in the parent's world."""
    tree: Any = None

    async def call(self, method: str, *arguments: Any) -> Any:
        if self.world is None:
            await self.tab.install("whole.bundle.js")
        return await self.tab.call(method, *arguments, world=self.world)

    async def grow(self, across: int, down: int) -> None:
        assert self.parent
        await self.parent.call("growFrame", self.owner, [across, down])

    @contextlib.asynccontextmanager
    async def higher_by(self, pixels: int) -> AsyncIterator[None]:
        """Makes its window higher for a while."""
        tab = self.tab
        if self.parent:
            await self.parent.call("stretchFrame", self.owner, pixels)
            yield
            await self.parent.call("stretchFrame", self.owner, 0)
        else:
            width, height, hides = tab.width, tab.height, tab.hides
            await tab.resize(width, height + pixels)
            yield
            await tab.resize(width, height, hides)


async def frames_in(parent: Frame) -> list[Frame]:
    """The frames that are shown directly inside another."""
    tab, frames = parent.tab, []
    if not tab.has_frames:
        return []
    tree = parent.tree or (await tab.send("Page.getFrameTree"))["frameTree"]
    for child in tree.get("childFrames", ()):
        with contextlib.suppress(FrameGoneError):
            name = child["frame"]["id"]
            node = await tab.send("DOM.getFrameOwner", {"frameId": name})
            owner = await tab.handle(node["backendNodeId"], parent.world)
            if await parent.call("showsFrame", owner):
                frames.append(
                    Frame(tab, await tab.enter_frame(name, "whole.bundle.js"), parent, owner, child)
                )
    return frames


async def hand_over_closed_roots(tab: Tab) -> None:
    if not tab.has_closed_roots:
        return
    everything = await tab.send("DOM.getDocument", {"depth": -1, "pierce": True})
    await tab.send("DOM.disable")
    for node in _closed_roots(everything["root"]):
        await Frame(tab).call("noteClosedRoot", await tab.handle(node))


def _closed_roots(root: Any) -> Iterator[int]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        if node.get("shadowRootType") == "closed":
            yield node["backendNodeId"]
        waiting += [*node.get("children", ()), *node.get("shadowRoots", ())]
