"""Builds a wheel that carries its libraries and their licences. Usage: make_wheel.py FOLDER (see ./run)."""

import re
import shutil
import subprocess
import sys
import tempfile
from importlib import metadata
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ABOUT = """\
This wheel holds other people's code. Each file here has the licence of one part, and common-licenses/ has the texts
that those refer to. The libraries in wattsplit.libs/ are unchanged copies from the packages below, but for their names
and search paths. They are linked dynamically, so they can be replaced. `apt-get source PACKAGE=VERSION` on {system}
gives the source of each.

{packages}

If it was built with CUDA, wattsplit/_core*.so also holds NVIDIA's CUDA runtime, under the CUDA Toolkit's licence:
https://docs.nvidia.com/cuda/eula/
"""


def output(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def python(module: str, *words: str | Path) -> None:
    subprocess.run([sys.executable, "-m", module, *words], check=True, stdout=sys.stderr)


def owner(library: Path) -> str:
    """The package that a library came from. auditwheel has put a hash into its name."""
    name = re.sub(r"-[0-9a-f]{8}(?=\.)", "", library.name)
    return output("dpkg-query", "--search", f"*/{name}").split(":")[0]


def add_licences(tree: Path) -> None:
    folder = next(tree.glob("*.dist-info")) / "licenses/third-party"
    shutil.copytree("/usr/share/common-licenses", folder / "common-licenses")
    compiled_in = re.findall(r"^([a-z]\S*) ", (ROOT / "cmake/packages.txt").read_text(), re.MULTILINE)
    packages = sorted({*compiled_in, *map(owner, (tree / "wattsplit.libs").iterdir())})
    sources = set()
    for package in packages:
        source = output("dpkg-query", "--show", "--showformat=${source:Package}=${source:Version}\n", package).split()[
            0
        ]
        shutil.copyfile(f"/usr/share/doc/{package}/copyright", folder / source.partition("=")[0])
        sources.add(source)
    nanobind = metadata.distribution("nanobind")
    (folder / "nanobind").write_text(str(nanobind.read_text("licenses/LICENSE")))
    robin_map = nanobind.locate_file("nanobind/ext/robin_map/include/tsl/robin_map.h").read_text()
    (folder / "robin-map").write_text(robin_map[: robin_map.index("#ifndef")])
    system = output("sh", "-c", ". /etc/os-release && echo $PRETTY_NAME").strip()
    (folder / "README").write_text(ABOUT.format(system=system, packages="\n".join(sorted(sources))))


def main() -> None:
    destination = Path(sys.argv[1])
    destination.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        python("pip", "wheel", "--verbose", "--no-deps", "--wheel-dir", scratch / "plain", ROOT)
        python("auditwheel", "repair", "--wheel-dir", scratch / "repaired", *scratch.glob("plain/*.whl"))
        python("wheel", "unpack", "--dest", scratch / "tree", *scratch.glob("repaired/*.whl"))
        (tree,) = scratch.glob("tree/*")
        add_licences(tree)
        python("wheel", "pack", "--dest-dir", scratch, tree)
        (wheel,) = scratch.glob("*.whl")
        print(shutil.move(wheel, destination / wheel.name))


if __name__ == "__main__":
    main()
