"""Schemathesis cannot write NDJSON, so it sends a batch as text."""

import schemathesis

schemathesis.serializer.alias("application/x-ndjson", "text/plain")
