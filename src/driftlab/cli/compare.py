"""driftlab compare"""

import sys
from pathlib import Path

from driftlab._utils.errors import UserError
from driftlab.cli.options import check_writable
from driftlab.comparison.folder import STORE, Folder
from driftlab.comparison.methods import parse_methods, with_reference
from driftlab.comparison.sources import Source, titled
from driftlab.comparison.store import Store
from driftlab.comparison.study import Study
from driftlab.evaluation.protocol import Protocol
from driftlab.learners.registry import LEARNERS
from driftlab.replication.experiments.layout import Layout
from driftlab.streams.readers.options import ReadOptions


def study_of(
    words: list[str],
    learners: list[str],
    target: str | None,
    conditions: Protocol,
    reading: ReadOptions,
    seeds: int,
    metric: str,
) -> Study:
    # `--learner hat knn` hands all but the first over as streams.
    strays = [word for word in words if word.split(",")[0] in LEARNERS and not Path(word).exists()]
    sources = titled(Source.parse(word, target) for word in words if word not in strays)
    methods = with_reference(m for text in (*learners, *strays) for m in parse_methods(text))
    return Study(sources, methods, conditions, reading, seeds, metric)


def compare(study: Study, out: Path, cores: int | None, profile: Path | None) -> None:
    for name in study.files:
        check_writable(out / name, (source.data for source in study.sources))
    Folder(out).check_free(study.files)
    results = study.results(Store(Layout(out.absolute() / STORE), study, cores, profile).runs)

    # Not above: a mistake should be named before pandas and Matplotlib have loaded.
    from driftlab.comparison.findings import Findings
    from driftlab.comparison.report.files import write_comparison
    from driftlab.comparison.report.tables import as_text

    findings = Findings(study, results)
    write_comparison(findings, out)
    print(f"{as_text(findings)}\n\nOpen {out / 'index.html'}", flush=True)
    if findings.failures:
        for details in {f.method: f.details for f in findings.failures[::-1]}.values():
            sys.stderr.write(details)
        raise UserError(
            "\n  ".join(["some runs failed; the rest are kept", *findings.failure_lines()])
        )
