"""Redraw the pictures in docs/images/, by running the examples that draw them.

    python examples/draw_manual.py [SCRIPT ...]

With no argument it runs them all. It needs the papers extra, and downloads public data once. Most
of the time goes to papers/ifs_lightgbm.py; each of the others takes under a minute of CPU.
"""

import argparse
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

EXAMPLES = Path(__file__).resolve().parent
IMAGES = EXAMPLES.parent / "docs/images"
# The pictures that each script saves in its working directory.
PICTURES = {
    "own_encoder.py": ["own_encoder.png"],
    "grid_search.py": ["grid_search.png"],
    "success.py": ["success.png"],
    "ifs_lightgbm.py": ["ifs_lightgbm.png"],
    "compare_methods.py": ["compare_methods.png"],
    "new_succinylome.py": ["study_check.png", "motifs.png"],
    "protein_figure.py": ["protein.png"],
    "choose_lysines.py": ["choose_lysines.png"],
    "undersampling_figure.py": ["undersampling.png"],
    "ifs_figure.py": ["ifs_method.png"],
    "papers/ifs_lightgbm.py": ["ifs_feature_kinds.png", "ifs_rankers.png", "ifs_classifiers.png"],
}
ARGUMENTS = {"papers/ifs_lightgbm.py": ["kinds", "rankers", "classifiers"]}  # its parts that draw


def draw(script: str, images: Path = IMAGES) -> None:
    with TemporaryDirectory() as folder:
        command = [sys.executable, EXAMPLES / script, *ARGUMENTS.get(script, [])]
        subprocess.run(command, cwd=folder, check=True)
        for name in PICTURES[script]:
            save_with_palette(Path(folder, name), images / name)


def save_with_palette(source: Path, target: Path) -> None:
    """Reduce a picture to 256 colours, which makes its file about a third of the size."""
    with Image.open(source) as picture:
        reduced = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE, kmeans=1)
    reduced.save(target, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scripts", nargs="*", metavar="SCRIPT", help=", ".join(PICTURES))
    scripts = parser.parse_args().scripts or list(PICTURES)
    if unknown := [script for script in scripts if script not in PICTURES]:
        parser.error(f"choose among {', '.join(PICTURES)}; got {', '.join(unknown)}")
    for script in scripts:
        print(f"Running {script}", flush=True)
        draw(script)


if __name__ == "__main__":
    main()
