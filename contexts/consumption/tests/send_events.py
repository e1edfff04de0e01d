"""Sends usage to the URL given, in all three modes, with the official CloudEvents SDK."""

import json
import sys
from datetime import UTC, datetime
from urllib.request import ProxyHandler, Request, build_opener

from cloudevents.core.bindings.http import (
    HTTPMessage,
    to_binary_event,
    to_structured_event,
)
from cloudevents.core.v1.event import CloudEvent


def event(name: str, units: float) -> CloudEvent:
    attributes = {
        "specversion": "1.0",
        "id": name,
        "source": "https://example.com/app?region=eu",
        "type": "use",
        "subject": "c",
        "time": datetime(2024, 1, 10, tzinfo=UTC),
        "datacontenttype": "application/json",
    }
    return CloudEvent(attributes, {"units": units})


def expect(message: HTTPMessage, new: int, known: int) -> None:
    request = Request(sys.argv[1], message.body, message.headers)
    with build_opener(ProxyHandler({})).open(request) as reply:
        counts = json.load(reply)
    assert counts == {"new": new, "known": known}, counts


events = [event('one "€" 100%', 1), event("two", 2.5), event("three", 0.25)]
expect(to_binary_event(events[0]), new=1, known=0)
expect(to_structured_event(events[1]), new=1, known=0)
batch = b"[" + b",".join(to_structured_event(each).body for each in events) + b"]"
expect(
    HTTPMessage({"content-type": "application/cloudevents-batch+json"}, batch),
    new=1,
    known=2,
)
