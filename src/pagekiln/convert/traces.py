"""Notices whether a scripted page may have left anything with its origin: storage, history or a policy."""

from playwright.async_api import CDPSession

from pagekiln.convert.traffic import Event

# `traces.js` calls this, and takes it out of the page's sight.
BINDING = "pagekilnTrace"


class Traces:
    def __init__(self, session: CDPSession) -> None:
        self.found = False
        session.on("Runtime.bindingCalled", self._on_binding)
        for event in ("frameAttached", "navigatedWithinDocument", "frameRequestedNavigation"):
            session.on(f"Page.{event}", self._note)

    def _on_binding(self, event: Event) -> None:
        self.found |= event["name"] == BINDING

    def _note(self, _: Event) -> None:
        self.found = True
