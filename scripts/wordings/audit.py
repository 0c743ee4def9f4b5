#!/usr/bin/env python3
"""Looks for the fixed text of each signature's patterns in the releases that sources.toml names.

Lists the wordings that their project's newest release no longer has, and those that no source has ever confirmed.
What it finds is added to confirmed.tsv. It needs ripgrep, binutils and micromamba.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterable
from pathlib import Path

from fixed_text import alternatives_of, fixed_text, phrases_of
from texts import text_of

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
RECORD = HERE / "confirmed.tsv"


def wordings() -> dict[str, str]:
    """Each fixed text, with a signature that has it. Texts that are too short to tell a source by are under ''."""
    found: dict[str, str] = {}
    for file in sorted((ROOT / "rules").rglob("*.toml")):
        for signature in tomllib.loads(file.read_text()).get("signature", []):
            patterns = signature.get("message", [])
            for pattern in [patterns] if isinstance(patterns, str) else patterns:
                found |= {fixed_text(part): signature["id"] for part in alternatives_of(pattern)}
    return found


def texts_in(folder: Path, texts: Iterable[str]) -> set[str]:
    """Those of whose phrases the folder has at least half."""
    phrases = {text: phrases_of(text) for text in texts}
    with tempfile.NamedTemporaryFile("w") as needles:
        # Ignoring case would be a hundred times slower. What varies is mostly the first letter.
        needles.write("".join(f"{phrase[1:]}\n" for each in phrases.values() for phrase in each))
        needles.flush()
        search = ["rg", "--text", "--no-ignore", "--no-filename", "-F", "-f", needles.name, str(folder)]
        done = subprocess.run(search, stdout=subprocess.PIPE, check=False)
    if done.returncode > 1:
        sys.exit(f"audit: could not search {folder}")
    lines = "\n".join({" ".join(line.split()) for line in done.stdout.decode(errors="replace").split("\n")})
    return {text for text, each in phrases.items() if 2 * sum(phrase[1:] in lines for phrase in each) >= len(each)}


def project_of(release: str) -> str:
    return re.sub(r"(?:_[cg]pu)?-[^-]*$", "", release)


def search(sources: list[str], texts: set[str], cache: Path) -> tuple[dict[str, str], set[str]]:
    """Returns the first release that has each text, and the projects that were searched."""
    found: dict[str, str] = {}
    projects = set()
    for source in sources:
        try:
            folder = text_of(source, cache)
        except subprocess.CalledProcessError:
            print(f"audit: could not get {source}", file=sys.stderr)
            continue
        projects.add(project_of(folder.name))
        found |= dict.fromkeys(texts_in(folder, texts - found.keys()), folder.name)
    return found, projects


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", nargs="*", help="more current sources: folders, each named PROJECT-VERSION")
    parser.add_argument("--older", action="store_true", help="also search the older releases, for what is unconfirmed")
    arguments = parser.parse_args()
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "checkfail/wordings")
    sources = tomllib.loads((HERE / "sources.toml").read_text())

    signatures = wordings()
    texts = signatures.keys() - {""}
    rows = (line.split("\t") for line in RECORD.read_text().splitlines())
    record = {text: release for text, release in rows if text in texts}
    checkouts = [str(Path(folder).resolve()) for folder in arguments.checkouts]
    current, projects = search(sources["newest"] + checkouts, texts, cache)
    record |= current
    if arguments.older:
        record |= search(sources["older"], texts - record.keys(), cache)[0]
    record |= dict.fromkeys(texts_in(ROOT / "corpus", texts - record.keys()), "corpus")
    RECORD.write_text("".join(f"{text}\t{record[text]}\n" for text in sorted(record)))

    gone = [text for text, release in record.items() if text not in current and project_of(release) in projects]
    never = texts - record.keys()
    for text in sorted(gone, key=signatures.__getitem__):
        print(f"gone\t{signatures[text]}\t{text}\tlast found in {record[text]}")
    for text in sorted(never, key=signatures.__getitem__):
        print(f"unconfirmed\t{signatures[text]}\t{text}")
    print(f"{len(texts)} wordings: {len(current)} current, {len(gone)} gone, {len(never)} unconfirmed", file=sys.stderr)


if __name__ == "__main__":
    main()
