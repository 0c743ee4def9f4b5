#!/usr/bin/env python3
"""Writes each fuzz target's first inputs, from the corpus and the rules: seeds.py CHECKFAIL FOLDER"""

import bz2
import gzip
import io
import json
import lzma
import pickle
import re
import struct
import subprocess
import sys
import tarfile
import tempfile
import tomllib
import zipfile
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RULE_FILES = sorted(ROOT.glob("rules/**/*.toml"))
LOGS = [path.read_bytes()[-4000:] for path in sorted(ROOT.glob("corpus/*.log"))]
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nKeyError: 3\n'

SMALL_RULEBOOK = b"""format = 1
[[table]]
id = "t"
match = "version"
cites = ["x"]
rows = [["1.2", "a"]]
[[fact]]
pattern = 'version (?P<v>[0-9.]+)'
set = { "v" = "{v}" }
matches = [{ log = "version 1.2", gives = { "v" = "1.2" } }]
[[cause]]
id = "a.b"
title = "{human(size(n) * 2 / 3)} {lookup('t', v)}"
about = "b"
[[cause.fix]]
text = "c"
command = "echo {n}"
[[signature]]
id = "s"
message = 'no room for (?P<n>[0-9]+ MiB)'
causes = ["a.b"]
likely = 'number(n) > 3 and not event.type ~ "x" or v in [1, 2]'
explain = "{product(n)} {floor(number(n) - 1)} {major(v)}"
matches = ["version 1.2\\nE: no room for 4 MiB"]
ignores = ["room"]
"""


TEST_RUNS = [
    (
        "= FAILURES =\n___ test_a ___\n>   f()\nE   KeyError: 3\n\na.py:1: KeyError\n--- Captured stderr call ---\n"
        f"{TRACEBACK}= short test summary info =\nFAILED a.py::test_a - Key...\n= 1 failed in 0.1s =\n"
    ),
    f"{'=' * 70}\nERROR: test_a (a.B)\n{'-' * 70}\n{TRACEBACK}\nRan 1 test in 0.1s\n\nFAILED (errors=1)\n",
    f"<testsuite><testcase name='a'><failure message='b'>{TRACEBACK}</failure><system-err>c</system-err></testcase></testsuite>",
]


def examples() -> Iterator[bytes]:
    yield from map(str.encode, TEST_RUNS)
    for path in RULE_FILES:
        document = tomllib.loads(path.read_text())
        for rule in document.get("signature", []) + document.get("fact", []):
            example = rule["matches"][0]
            yield (example if isinstance(example, str) else example["log"]).encode()


def rules() -> Iterator[bytes]:
    yield SMALL_RULEBOOK
    for path in RULE_FILES:
        for rule in re.split(r"\n(?=\[\[\w+\]\])", path.read_text())[1:4]:
            yield f"format = 1\n{rule}".encode()


def wrapped() -> Iterator[bytes]:
    text = TRACEBACK.encode()
    tar, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=tar, mode="w", format=tarfile.USTAR_FORMAT) as archive:
        member = tarfile.TarInfo("0/stderr.log")
        member.size = len(text)
        archive.addfile(member, io.BytesIO(text))
    with zipfile.ZipFile(zipped, "w") as packed:
        packed.writestr("a.log.gz", gzip.compress(text))
    yield from [tar.getvalue()[:2048], zipped.getvalue(), TRACEBACK.encode("utf-16"), TRACEBACK.encode("utf-16-be")]
    yield from [gzip.compress(text), gzip.compress(b"E\n" * 200000), bz2.compress(text), lzma.compress(text)]
    yield json.dumps({"cells": [{"outputs": [{"traceback": TRACEBACK.splitlines()}]}]}, indent=1).encode()
    yield json.dumps({"log": "\x1b[31m" + TRACEBACK, "level": "error", "rank": 3}).encode()
    yield b"> ```text\r\n> [rank1]: **a** &lt;b&#x41;&gt; [c](https://d) \x1b]0;e\a\\u00e9\\n  f\r\n> ```"


def fat_binary() -> bytes:
    entries = b"".join(struct.pack("<HHIQ12xI8xQ8x", kind, 0, 48, 8, 86, 0x100000) for kind in (1, 2))
    return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entries)) + entries


def library() -> bytes:
    source = 'int puts(const char*); int f(void) { return puts(""); } const char code[] __attribute__((used, '
    source += f'section(".nv_fatbin"))) = {{{", ".join(map(str, fat_binary()))}}};'
    flags = ["-shared", "-fPIC", "-s", "-nostartfiles", "-Wl,-rpath,$ORIGIN/a:b,-z,noseparate-code,-z,norelro"]
    with tempfile.NamedTemporaryFile() as output:
        subprocess.run(["gcc", *flags, "-xc", "-", "-o", output.name], input=source.encode(), check=True)
        return Path(output.name).read_bytes()


def exports() -> list[bytes]:
    person = {"author": {"login": "a"}, "createdAt": "2024-02-29T01:02:03+01:00", "body": TRACEBACK}
    issue = {"number": 1, "title": "t", "state": "OPEN", "url": "https://example.invalid/1", **person}
    issue |= {"comments": [person], "labels": [{"name": "bug"}], "attachments": [{"name": "a", "text": "b"}]}
    return [json.dumps([issue, issue], indent=1).encode(), (json.dumps({"schema": 1, **issue}) + "\n").encode() * 2]


CONVOLUTIONS = [
    (
        b"hlo:(f32[1,112,112,64]{2,1,3,0}, u8[0]{0}) custom-call(f32[1,224,224,3]{2,1,3,0} %a, f32[7,7,3,64]{1,0,2,3} %b), "
        b"window={size=7x7 stride=2x2 pad=3_3x3_3 rhs_dilate=1x1}, dim_labels=b01f_01io->b01f, feature_group_count=1, "
        b'custom_call_target="__cudnn$convForward"'
    ),
    (
        b"input:1, 12, 32, 32\nfilter:32, 12, 3, 3\npadding:1, 1, 0\nstride:1, 1, 0\ndilation:1, 1, 0\ngroups:1\n"
        b"input_strides:12288, 1024, 32, 1\ntype:CUDNN_DATA_HALF\nformat:CUDNN_TENSOR_NCHW\npass:Forward"
    ),
]


def python_memory() -> bytes:
    """One thread of CPython 3.12 with one frame, laid out as in python_layout.cpp."""
    memory = bytearray(2048)
    words = {40: 64, 136: 512, 568: 672, 672: 704, 704: 800, 760: 992, 808: 1024, 868: 3, 912: 1200, 920: 1200}
    words |= {936: 1300, 1048: 1500, 1080: 1510, 1112: 1520, 1208: 1056, 1216: 1, 1232: 0x64, 1308: 1088, 1316: 3}
    for address, value in words.items():
        struct.pack_into("<Q", memory, address, value)
    for address, text in {1240: b"f", 1332: b"\xd8\1\2", 1500: b"code", 1510: b"str", 1520: b"bytes"}.items():
        memory[address : address + len(text)] = text
    return bytes(memory) + b"\3"


def dumps() -> Iterator[bytes]:
    entry = {"process_group": ("0",), "collective_seq_id": 1, "profiling_name": "gloo:barrier", "frames": [{"line": 1}]}
    recording = {"version": "2.10", "pg_config": {"0": {"name": "0", "ranks": "[0, 1]"}}, "entries": [entry]}
    yield from (pickle.dumps(recording, 2), pickle.dumps(recording, 4), json.dumps(recording).encode())
    thread = {"id": 1, "state": "S", "call": "futex", "frames": [{"function": "f", "file": "a.py", "line": 1}]}
    samples = [{"stack_sample": 1, "pid": 1 + n % 2, "parent": 1, "time": n, "threads": [thread]} for n in range(4)]
    yield "\n".join(json.dumps(sample, separators=(",", ":")) for sample in samples).encode()


def main(checkfail: str, folder: str) -> None:
    probes = subprocess.run([checkfail, "probe", "--format", "json"], check=True, capture_output=True).stdout
    seeds = {
        "input": [*wrapped(), *LOGS[::4]],
        "parsers": [*LOGS, *examples()],
        "diagnosis": [*LOGS, *examples(), *wrapped(), *dumps(), TRACEBACK.encode() + probes],
        "rules": list(rules()),
        "probe-report": [probes],
        "issue-export": exports(),
        "python-memory": [python_memory()],
        "elf": [library()],
        "fat-binary": [fat_binary()],
        "convolution": CONVOLUTIONS,
    }
    for target, inputs in seeds.items():
        Path(folder, target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(inputs):
            Path(folder, target, f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(*sys.argv[1:])
