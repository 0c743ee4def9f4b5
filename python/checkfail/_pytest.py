"""Diagnoses the failures of a pytest session. Under xdist, the controller has all the workers' reports."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any
from xml.etree import ElementTree

from checkfail._api import diagnose
from checkfail._hooks import TIMEOUT_SECONDS

MAX_OUTPUT_CHARACTERS = 200_000


def name_of(report: Any) -> str:
    """A subtest's heading is its test's, followed by what tells it apart."""
    heading = getattr(report, "head_line", None) or ""
    own = report.location[2] if getattr(report, "location", None) else ""
    return str(report.nodeid) + (heading[len(own) :] if own and heading.startswith(own) else "")


def as_junit(reports: Iterable[Any]) -> str:
    suite = ElementTree.Element("testsuite")
    for report in reports:
        case = ElementTree.SubElement(suite, "testcase", name=name_of(report))
        ElementTree.SubElement(case, "failure").text = report.longreprtext
        for _, text in report.sections:
            ElementTree.SubElement(case, "system-out").text = text[-MAX_OUTPUT_CHARACTERS:]
    return ElementTree.tostring(suite, encoding="unicode")


def summary_of(reports: Iterable[Any]) -> str:
    return str(diagnose(as_junit(reports).encode(errors="replace"), crashed_here=True, timeout=TIMEOUT_SECONDS))
