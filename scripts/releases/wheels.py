"""Writes rules/compatibility/wheels.toml: which CUDA, cuDNN and GPUs each release of a framework was built for."""

import ast
import json
import re
import textwrap
import zipfile
from collections.abc import Callable
from dataclasses import dataclass

from index import Release, all_requirements, open_wheel

Facts = dict[str, str]  # What one wheel states. A key that it does not state is absent or empty.

HEADER = """format = 1

# Written by `scripts/releases/generate.py INDEX_URL --only wheels`. Do not edit it.
# The tables describe the Linux x86-64 wheels on PyPI. The empty last row makes later releases unknown.
"""
CUDA_RUNTIME = r"nvidia-cuda-runtime(?:-cu\d+)?"
CUDNN = r"nvidia-cudnn-cu\d+"


def specifiers_of(wheel: zipfile.ZipFile, package: str) -> list[str]:
    """The wheel's bounds on the package whose name matches the pattern, even if only an extra requires it."""
    for requirement in all_requirements(wheel):
        if match := re.fullmatch(rf"{package}([<>=~!].*)", re.sub(r"[ ()]|;.*", "", requirement.replace("_", "-"))):
            return match[1].split(",")
    return []


def oldest_allowed(wheel: zipfile.ZipFile, package: str) -> str:
    """As major.minor. Empty if the wheel sets no lower bound."""
    bounds = (re.match(r"[=>~]=(\d+\.\d+)", specifier) for specifier in specifiers_of(wheel, package))
    return next((bound[1] for bound in bounds if bound), "")


def lowest_capabilities(source: str) -> Facts:
    """Reads the table of builds in torch/cuda/__init__.py, which has had three layouts since it came in 2.8."""
    for node in ast.walk(ast.parse(source)):
        if not isinstance(node, ast.Assign | ast.AnnAssign) or node.value is None:
            continue
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        if ast.unparse(target) not in ("CUDA_ARCHES_SUPPORTED", "PYTORCH_RELEASES_CODE_CC"):
            continue
        lowest = {}
        for cuda, codes in ast.literal_eval(node.value).items():
            if isinstance(codes, dict):
                codes = codes["x86_64"] if "x86_64" in codes else [codes["min"]]
            lowest[f"capability {cuda}"] = f"{min(codes) / 10:.1f}"
        return lowest
    return {}


def read_torch(wheel: zipfile.ZipFile) -> Facts:
    cuda = re.search(r"^cuda\b[^=]*= '(\d+\.\d+)", wheel.read("torch/version.py").decode(), re.MULTILINE)
    facts = {"cuda": cuda[1] if cuda else "", "cudnn": oldest_allowed(wheel, CUDNN)}
    return facts | lowest_capabilities(wheel.read("torch/cuda/__init__.py").decode())


def read_tensorflow(wheel: zipfile.ZipFile) -> Facts:
    # Its build_info.py has named no CUDA since 2.22, and never named cuDNN's minor version.
    bounds = [specifier for specifier in specifiers_of(wheel, "protobuf") if not specifier.startswith("!=")]
    protobuf = ",".join(re.sub(r"(\.0)+(dev)?$", "", bound) for bound in sorted(bounds, reverse=True))
    return {
        "cuda": oldest_allowed(wheel, CUDA_RUNTIME),
        "cudnn": oldest_allowed(wheel, CUDNN),
        "protobuf": protobuf and f"protobuf{protobuf}",
    }


def read_onnxruntime(wheel: zipfile.ZipFile) -> Facts:
    # Its bounds admit a whole major release, so their minor version says nothing.
    cuda, cudnn = oldest_allowed(wheel, CUDA_RUNTIME), oldest_allowed(wheel, CUDNN)
    return {"cuda": cuda.split(".")[0], "cudnn": cudnn.split(".")[0]}


@dataclass(frozen=True)
class Source:
    package: str
    since: tuple[int, ...]  # The first release whose wheel states anything.
    read: Callable[[zipfile.ZipFile], Facts]
    cites: str
    tables: tuple[tuple[str, str, str], ...]  # Each table's id, the key of its fact, and its comment.

    def facts_of(self, release: Release) -> Facts:
        with open_wheel(release) as wheel:
            return self.read(wheel)


SOURCES = (
    Source(
        "torch",
        (1, 13),
        read_torch,
        "torch/version.py and METADATA",
        (
            ("pytorch-default-cuda", "cuda", "The CUDA release of the default wheel."),
            ("pytorch-wheel-cudnn", "cudnn", "The cuDNN release that the default wheel requires."),
        ),
    ),
    Source(
        "tensorflow",
        (2, 14),
        read_tensorflow,
        "METADATA",
        (
            ("tensorflow-wheel-cuda", "cuda", "The oldest CUDA release that the extra `and-cuda` accepts."),
            ("tensorflow-wheel-cudnn", "cudnn", "The oldest cuDNN release that the extra `and-cuda` accepts."),
            ("tensorflow-wheel-protobuf", "protobuf", "The protobuf runtime that it accepts."),
        ),
    ),
    Source(
        "onnxruntime-gpu",
        (1, 21),
        read_onnxruntime,
        "METADATA",
        (
            ("onnxruntime-wheel-cuda", "cuda", "The major release of CUDA that it loads."),
            ("onnxruntime-wheel-cudnn", "cudnn", "The major release of cuDNN that it loads."),
        ),
    ),
)


def version_rows(values: dict[Release, str]) -> list[tuple[str, str]]:
    """A row wherever the value changes, and an empty one for the series after the last."""
    rows: list[tuple[str, str]] = []
    series = ""
    for release, value in values.items():
        if value != (rows[-1][1] if rows else ""):
            rows.append((release.version if release.series == series else release.series, value))
        series = release.series
    major, minor = series.split(".")
    return [*rows, (f"{major}.{int(minor) + 1}", "")]


def table_text(name: str, comment: str, match: str, cites: str, rows: list[tuple[str, str]]) -> str:
    # NUL stands for the spaces within a row, so that lines break only between rows.
    cells = " ".join(json.dumps(row).replace(" ", "\0") + "," for row in rows)
    lines = textwrap.fill(cells, 120, initial_indent="  ", subsequent_indent="  ", break_on_hyphens=False)
    head = f'[[table]]\n# {comment}\nid = "{name}"\nmatch = "{match}"\ncites = ["{cites}"]\n'
    return head + "rows = [\n" + lines.replace("\0", " ") + "\n]\n"


def file_text(found: dict[Source, dict[Release, Facts]]) -> str:
    """`found` has each source's releases, oldest first."""
    parts = [HEADER]
    for source, releases in found.items():
        first, *_, last = releases
        span = f"{source.package} {first.version} to {last.version}"
        for name, key, comment in source.tables:
            values = {release: facts.get(key, "") for release, facts in releases.items()}
            if not values[last]:
                raise SystemExit(f"{source.package} {last.version} no longer states its {key}: update wheels.py")
            parts.append(table_text(name, comment, "version", f"{span}: {source.cites}", version_rows(values)))
        lowest = {
            key.replace("capability", release.series): value
            for release, facts in releases.items()
            for key, value in facts.items()
            if key.startswith("capability ")
        }
        if lowest and not any(key.startswith(f"{last.series} ") for key in lowest):
            raise SystemExit(f"{source.package} {last.version} no longer lists its builds: update wheels.py")
        if lowest:
            comment = "The lowest compute capability of each build. The key is PyTorch's series and the build's CUDA."
            cites = f"{span}: torch/cuda/__init__.py"
            parts.append(table_text("pytorch-lowest-capability", comment, "exact", cites, list(lowest.items())))
    return "\n".join(parts)
