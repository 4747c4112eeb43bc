"""The order that prepares a stream, and when a missing one is worth another attempt."""

import json
from pathlib import Path

from driftlab.fingerprint import fingerprint
from driftlab.pipeline.layout import Order
from driftlab.pipeline.plan import Plan
from driftlab.streams import transfer
from driftlab.streams.catalogue import catalogue
from driftlab.streams.retrieval import Search


def stream_order(plan: Plan, stream: str) -> Order:
    if entry := plan.config["files"].get(stream):
        status = Path(entry["path"]).stat()
        version = {"size": status.st_size, "modified": status.st_mtime_ns}
        return {"job": "read", **entry, **version, "code": fingerprint("driftlab.streams.reader")}
    if stream in catalogue():
        return _retrieval_order(plan, stream)
    code = fingerprint("driftlab.streams.generators")
    return {"job": "generate", **plan.generated[stream], "code": code}


def _retrieval_order(plan: Plan, stream: str) -> Order:
    layout, editions = plan.layout, catalogue()[stream].editions
    search = Search.from_environment(plan.config.get("mirrors"))
    order = {
        "job": "retrieve",
        "stream": stream,
        "editions": [e.model_dump(mode="json", exclude={"urls", "wheel"}) for e in editions],
        "code": fingerprint("driftlab.streams.reader"),
    }
    path = layout.order(f"streams/{stream}")
    standing = json.loads(path.read_bytes()) if path.is_file() else {}
    missing = layout.missing_note(stream).is_file()
    # Where to look is of no account once the stream is there.
    if layout.stream(stream).is_dir() and not missing and standing | order == standing:
        return standing
    # A missing stream is tried again when a file has appeared or a server answers.
    copies = [copy for edition in editions for copy in search.local_copies(edition)]
    hopeful = missing and (
        ("pip" in search.sources and any(edition.wheel for edition in editions))
        or any(transfer.answers(url) for edition in editions for url in search.urls(edition))
    )
    return order | {
        "strict": plan.config["strict"] in (True, "true"),
        "sources": search.sources,
        "mirrors": list(map(str, search.mirrors)),
        "downloads": str(search.downloads),
        "copies": {str(copy): [copy.stat().st_size, copy.stat().st_mtime] for copy in copies},
        "attempt": standing.get("attempt", 0) + hopeful,
    }
