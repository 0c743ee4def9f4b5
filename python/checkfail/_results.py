"""The program's JSON reports as objects. docs/json.md says what each field means."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from checkfail import _text


@dataclass(frozen=True)
class Fix:
    text: str
    command: str | None = None
    warning: str | None = None
    tried: str | None = None

    @staticmethod
    def from_json(json: dict[str, Any]) -> Fix:
        return Fix(json["text"], json["command"], json["warning"], json["tried"])


@dataclass(frozen=True)
class Cause:
    id: str
    confidence: Literal["confirmed", "likely", "possible", "ruled-out"]
    title: str
    owner: Literal["program", "environment", "hardware", "scheduler"] | None
    retry: bool
    fixes: tuple[Fix, ...]
    evidence: tuple[str, ...]
    decide: str | None

    @staticmethod
    def from_json(json: dict[str, Any]) -> Cause:
        return Cause(
            id=json["id"],
            confidence=json["confidence"],
            title=json["title"],
            owner=json["owner"],
            retry=json["retry"],
            fixes=tuple(map(Fix.from_json, json["fixes"])),
            evidence=tuple(json.get("evidence", ())),
            decide=json.get("decide"),
        )


@dataclass(frozen=True)
class Frame:
    function: str
    file: str | None
    line: int | None
    code: str | None

    @staticmethod
    def from_json(json: dict[str, Any]) -> Frame:
        return Frame(json["function"], json.get("file"), json.get("line"), json.get("code"))


@dataclass(frozen=True)
class Origin:
    message: str
    kind: str
    file: str
    line: int
    rank: int | None
    host: str | None
    user_frame: Frame | None
    frames: tuple[Frame, ...] = field(repr=False)

    @staticmethod
    def from_json(json: dict[str, Any]) -> Origin:
        return Origin(
            **{name: json[name] for name in ("message", "kind", "file", "line", "rank", "host")},
            user_frame=Frame.from_json(json["user_frame"]) if json["user_frame"] else None,
            frames=tuple(map(Frame.from_json, json["frames"])),
        )


@dataclass(frozen=True)
class ProbeResult:
    id: str
    status: Literal["passed", "failed", "crashed", "timed-out", "skipped"]
    detail: str
    observations: dict[str, str] = field(repr=False)

    @staticmethod
    def from_json(json: dict[str, Any]) -> ProbeResult:
        return ProbeResult(json["id"], json["status"], json["detail"], json["observations"])


@dataclass(frozen=True)
class Diagnosis:
    """`print()` gives a short report, and `json` is the whole one. The outcome is "error" if checkfail could not run."""

    outcome: Literal["diagnosed", "unrecognized", "no-failure", "error"]
    headline: str
    error: str | None = None
    ending: Literal["success", "stopped", "crashed", "stalled", "cut-off"] | None = None
    origin: Origin | None = None
    causes: tuple[Cause, ...] = ()
    retry: bool = False
    fingerprint: str | None = None
    framework: str | None = None
    facts: dict[str, str] = field(default_factory=dict)
    probes: tuple[ProbeResult, ...] = ()
    notes: tuple[str, ...] = ()
    tests: tuple[str, ...] = ()
    test_groups: tuple[Diagnosis, ...] = ()
    json: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def cause(self) -> Cause | None:
        """The first cause, unless all are ruled out."""
        return next((cause for cause in self.causes if cause.confidence != "ruled-out"), None)

    @staticmethod
    def from_json(json: dict[str, Any]) -> Diagnosis:
        plain = ("outcome", "headline", "ending", "retry", "fingerprint", "framework", "facts")
        return Diagnosis(
            **{name: json[name] for name in plain},
            origin=Origin.from_json(json["origin"]) if json["origin"] else None,
            causes=tuple(map(Cause.from_json, json["causes"])),
            probes=tuple(map(ProbeResult.from_json, json["probes"])),
            notes=tuple(json["notes"]),
            tests=tuple(json["tests"]),
            test_groups=tuple(map(Diagnosis.from_json, json.get("test_groups", ()))),
            json=json,
        )

    def __str__(self) -> str:
        return _text.of_diagnosis(self)


@dataclass(frozen=True)
class ProbeReport:
    """`causes` are the faults that the probes showed. `error` is set if checkfail could not run."""

    probes: tuple[ProbeResult, ...] = ()
    causes: tuple[Cause, ...] = ()
    error: str | None = None
    json: dict[str, Any] = field(default_factory=dict, repr=False)

    @property
    def ok(self) -> bool:
        """Whether the probes ran, and each passed or was skipped."""
        return self.error is None and all(probe.status in ("passed", "skipped") for probe in self.probes)

    @staticmethod
    def from_json(json: dict[str, Any]) -> ProbeReport:
        probes = tuple(map(ProbeResult.from_json, json["probes"]))
        return ProbeReport(probes, tuple(map(Cause.from_json, json["causes"])), json=json)

    def __str__(self) -> str:
        return _text.of_probes(self)
