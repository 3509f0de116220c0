"""Writes the licences of the crates that are built into the program, and of the code and data that they bundle."""

import argparse
import json
import re
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
NOTICE = re.compile(
    r"(licen[cs]e|unlicense|copying|copyright|notice)(?!.*\.(rs|py|html|json|toml|cmake)$)", re.IGNORECASE
)
NOT_BUILT = {".github", "benches", "examples", "tests"}
RULE = "\n" + "=" * 79 + "\n"
PREFACE = """\
Clipwright includes the crates below, unchanged. The source of each is in Cargo's registry under that name and version.
The face detector's weights are those of rustface, and whisper.cpp is part of whisper-rs-sys. The licence texts that the
crates ship follow the list; a crate that ships none is under the standard text of the licence that it names.

"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default="", help="those that the program was built with")
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()

    chosen = ["--package", "clipwright", "--features", arguments.features, "--edges", "normal,no-proc-macro"]
    built_in = {tuple(line.split()[:2]) for line in cargo("tree", *chosen, "--prefix", "none").splitlines()}
    metadata = cargo("metadata", "--format-version", "1", "--all-features", "--filter-platform", "host-tuple")
    listing: list[str] = []
    holders: dict[str, list[str]] = {}
    for package in json.loads(metadata)["packages"]:
        if package["source"] is None or (package["name"], f"v{package['version']}") not in built_in:
            continue
        name, folder = f"{package['name']} {package['version']}", Path(package["manifest_path"]).parent
        about = [package["license"], ", ".join(package["authors"]), package["repository"]]
        listing.append(f"{name}: {'; '.join(filter(None, about))}\n")
        for notice in notices_in(folder):
            text = (folder / notice).read_text(encoding="utf-8", errors="replace").strip()
            holders.setdefault(text, []).append(f"{name}: {notice.as_posix()}")

    texts = [RULE + "\n".join(names) + f"\n\n{text}\n" for text, names in holders.items()]
    arguments.output.write_text("".join([PREFACE, *listing, *texts]), encoding="utf-8")


def cargo(*arguments: str) -> str:
    return subprocess.check_output(
        ["cargo", *arguments, "--locked", "--color", "never"], cwd=CHECKOUT, encoding="utf-8"
    )


def notices_in(folder: Path) -> list[Path]:
    files = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return [file for file in files if any(map(NOTICE.match, file.parts)) and NOT_BUILT.isdisjoint(file.parts)]


if __name__ == "__main__":
    main()
