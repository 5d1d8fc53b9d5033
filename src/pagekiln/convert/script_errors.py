"""Turns the exceptions that a page leaves uncaught into faults of its document."""

import re

from playwright.async_api import CDPSession

from pagekiln.convert.document import shown
from pagekiln.convert.traffic import Event, Traffic

_MOST_REJECTIONS = 1000
_PRINCE = re.compile(r"ReferenceError: (Prince|PDF|Log) is not defined")


class ScriptErrors:
    def __init__(self, session: CDPSession, traffic: Traffic) -> None:
        self._traffic = traffic
        self._rejections: dict[int, str] = {}
        session.on("Runtime.exceptionThrown", self._on_exception)
        session.on("Runtime.exceptionRevoked", self._on_rejection_handled)

    def report(self) -> None:
        """A rejected promise counts only once the page has had its chance to handle it."""
        for message in self._rejections.values():
            if document := self._traffic.document:
                document.report("script_error", message)
        self.forget()

    def forget(self) -> None:
        self._rejections.clear()

    def _on_rejection_handled(self, event: Event) -> None:
        self._rejections.pop(event["exceptionId"], None)

    def _on_exception(self, event: Event) -> None:
        document, details = self._traffic.document, event["exceptionDetails"]
        if not document or len(self._rejections) > _MOST_REJECTIONS:
            return
        address = self._traffic.address(details.get("url", ""))
        where = "the HTML" if address.endswith("/") or not address else shown(address)
        message = f"a script failed in {where}, line {details['lineNumber'] + 1}: {thrown(details)}"
        if _PRINCE.search(message):
            message += "; it was written for Prince, whose scripting API Chromium lacks"
        if "in promise" in details["text"]:
            self._rejections[details["exceptionId"]] = message
        else:
            document.report("script_error", message)


def thrown(details: Event) -> str:
    found = details.get("exception", {})
    return str(found.get("description") or found.get("value") or details["text"]).partition("\n    at ")[0]
