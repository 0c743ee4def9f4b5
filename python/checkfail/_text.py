"""Short reports, for places that already show the traceback. The JSON's strings hold no control characters."""

from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from checkfail._results import Cause, Diagnosis, ProbeReport

MAX_GROUPS = 20
MAX_TESTS = 5


def labelled(label: str, text: str) -> str:
    """Wraps at spaces only, so that paths and options can be copied."""
    head = f"  {label + ':':9}" if label else " " * 11
    return textwrap.fill(
        text, 100, initial_indent=head, subsequent_indent=" " * 11, break_long_words=False, break_on_hyphens=False
    )


def advice(cause: Cause, headline: str) -> list[str]:
    lines = [labelled("maybe", f"{cause.title}.")] if cause.confidence == "possible" else []
    for fix in cause.fixes[:1]:
        lines.append(labelled("fix", fix.text))
        lines += [labelled("warning", fix.warning)] if fix.warning else []
        lines += [" " * 13 + fix.command] if fix.command else []
    why = " ".join(cause.evidence).replace(headline.partition(": ")[2] + ".", "", 1).strip()
    lines += [labelled("why", why)] if why else []
    return lines + ([labelled("next", cause.decide)] if cause.decide else [])


def of_crash(diagnosis: Diagnosis) -> list[str]:
    lines = [diagnosis.headline]
    tests = list(diagnosis.tests)
    if len(tests) > MAX_TESTS + 1:
        tests[MAX_TESTS:] = [f"and {len(tests) - MAX_TESTS} more"]
    lines += [f"  {'' if index else 'failed:':9}{test}" for index, test in enumerate(tests)]
    # A test's traceback is right above, and advice on finding a mistake in it would only repeat itself.
    if diagnosis.cause and not (tests and repeats_traceback(diagnosis)):
        lines += advice(diagnosis.cause, diagnosis.headline)
    return lines


def repeats_traceback(diagnosis: Diagnosis) -> bool:
    """Whether all that is known is that the user's own code is wrong where the traceback points."""
    cause = diagnosis.cause
    if cause is None:
        return True
    own = (diagnosis.json["origin"]["raised_by"] or {"kind": "project"})["kind"] == "project"
    if cause.confidence != "possible":
        return own and cause.id == "program.error"
    # A guess at an error of plain Python, such as int("x"), is no better than the reader's.
    return cause.id == "program.error" or (own and cause.owner == "program" and diagnosis.framework is None)


def of_diagnosis(diagnosis: Diagnosis) -> str:
    groups = diagnosis.test_groups
    if len(groups) < 2:
        parts = ["\n".join(of_crash(diagnosis))]
    else:
        parts = [diagnosis.headline, *("\n".join(of_crash(group)) for group in groups[:MAX_GROUPS])]
        parts += [f"and {len(groups) - MAX_GROUPS} more errors"] if len(groups) > MAX_GROUPS else []
    return "\n\n".join([*parts, *(f"note: {note}" for note in diagnosis.notes)])


def of_probes(report: ProbeReport) -> str:
    if report.error is not None:
        return f"checkfail could not run: {report.error}"
    lines = [f"{probe.status:10}{probe.id:18} {probe.detail}" for probe in report.probes]
    for cause in report.causes:
        lines += ["", f"cause ({cause.confidence}): {cause.title}", *advice(cause, "")]
    return "\n".join(lines)
