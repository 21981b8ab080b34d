"""Gathers what a wheel carries besides onnxlens: Graphviz's dot plugin with its libraries, and licence notices."""

import argparse
import importlib.metadata
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

C_LIBRARY = re.compile(r"(libc|libm|libdl|librt|libpthread|libc\.musl-\w+|ld-[\w-]+)\.so")
LOADER = "libonnxlens_dot.so"  # export/CMakeLists.txt knows it by this name.
COMMON_LICENCES = Path("/usr/share/common-licenses")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    notice: str


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def libraries_of(plugin: Path) -> dict[str, Path]:
    """The plugin and all that it loads but the C library, each by the name that the others know it by."""
    found = {plugin.name: plugin}
    for name, path in re.findall(r"^\s*(\S+) => (.+?)(?: \(0x\w+\))?$", output_of("ldd", plugin), re.MULTILINE):
        if not C_LIBRARY.match(name):
            found[name] = Path(path)
    return found


def private_name(name: str) -> str:
    """A process holds one library of each name, so another Graphviz in it would stand in for ours, or ours for it.

    The new name has the old one's length, so that it can be written over it.
    """
    return "onx" + name[3:]


def copy_libraries(libraries: dict[str, Path], folder: Path, compiler: str) -> None:
    folder.mkdir(parents=True)
    for name, path in libraries.items():
        data = path.read_bytes()
        for old in libraries:
            data = data.replace(f"{old}\0".encode(), f"{private_name(old)}\0".encode())
        (folder / private_name(name)).write_bytes(data)
    # An empty library that needs all the others and looks for them beside itself.
    needed = [str(folder / private_name(name)) for name in libraries]
    flags = ["-shared", "-nostdlib", "-Wl,--no-as-needed", "-Wl,-rpath,$ORIGIN"]
    subprocess.run([compiler, *flags, *needed, "-o", folder / LOADER], check=True)


def conda_package(file: Path) -> Package | None:
    for prefix in file.parents:
        for path in prefix.glob("conda-meta/*.json"):
            record = json.loads(path.read_text())
            if str(file.relative_to(prefix)) in record["files"]:
                texts = sorted(Path(record["extracted_package_dir"], "info", "licenses").rglob("*"))
                notice = "\n".join(text.read_text(errors="replace") for text in texts if text.is_file())
                return Package(record["name"], record["version"], notice) if notice else None
    return None


def debian_package(file: Path) -> Package | None:
    if not shutil.which("dpkg-query"):
        return None
    # /lib is a link to /usr/lib, and a package may list either.
    search = subprocess.run(["dpkg-query", "-S", file, str(file).removeprefix("/usr")], capture_output=True, text=True)
    name = search.stdout.partition(":")[0]
    copyright_file = Path("/usr/share/doc", name, "copyright")
    if not copyright_file.is_file():
        return None
    notice = copyright_file.read_text(errors="replace")
    cited = set(re.findall(rf"{COMMON_LICENCES}/([\w.+-]*\w)", notice))
    if name.startswith("libltdl"):
        cited.add("LGPL-2.1")  # Debian's notice gives only the terms of the rest of libtool.
    for licence in sorted(COMMON_LICENCES / each for each in cited):
        if licence.is_file():
            notice += f"\n\n{licence}:\n\n{licence.read_text()}"
    return Package(name, output_of("dpkg-query", "-W", "-f", "${Version}\n", name).split()[0], notice)


def nanobind_packages() -> list[Package]:
    nanobind = importlib.metadata.distribution("nanobind")
    licence = nanobind.read_text("licenses/LICENSE") or nanobind.read_text("LICENSE") or ""
    header = Path(str(nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h"))).read_text()
    return [
        Package("nanobind", nanobind.version, licence),
        Package("robin-map", f"as in nanobind {nanobind.version}", header[: header.index("*/") + 2]),
    ]


def write_notices(parts: dict[str, Path], folder: Path) -> None:
    folder.mkdir(parents=True)
    packages: dict[str, Package | None] = {package.name: package for package in nanobind_packages()}
    for label, file in parts.items():
        packages[label] = conda_package(file.resolve()) or debian_package(file.resolve())
    index = [
        "What this wheel holds of other projects, and the packages that it was taken from. Their source code is",
        "available from the distribution that made those packages. The libraries whose names start with onx are",
        "unchanged but for those names.\n",
    ]
    for label, package in packages.items():
        if package is None:
            print(f"No licence notice was found for {label}; add it before you pass the wheel on.", file=sys.stderr)
            index.append(f"{label}: its notice is MISSING")
        else:
            (folder / f"{package.name}.txt").write_text(package.notice)
            index.append(f"{label}: {package.name} {package.version}; see {package.name}.txt")
    (folder / "README.txt").write_text("\n".join(index) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gets the folders `libraries` and `notices`")
    parser.add_argument("--compiler", required=True)
    parser.add_argument("--plugin", type=Path, required=True)
    parser.add_argument("--built-in", type=Path, nargs="+", required=True, help="a file of each library compiled in")
    options = parser.parse_args()

    shutil.rmtree(options.folder, ignore_errors=True)
    libraries = libraries_of(options.plugin)
    copy_libraries(libraries, options.folder / "libraries", options.compiler)
    runtime = [output_of(options.compiler, f"-print-file-name={name}").strip() for name in ("libstdc++.a", "libgcc.a")]
    parts = {private_name(name): path for name, path in libraries.items()}
    parts |= {f"{file.parent.name}/{file.name}": file for file in [*options.built_in, *map(Path, runtime)]}
    write_notices(parts, options.folder / "notices")


if __name__ == "__main__":
    main()
