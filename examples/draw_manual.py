"""Redraw the pictures in docs/images/, by running the examples that draw them.

    python examples/draw_manual.py [SCRIPT ...]

With no argument it runs them all. It needs the plot extra, and downloads public data once.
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
}


def draw(script: str, images: Path = IMAGES) -> None:
    with TemporaryDirectory() as folder:
        subprocess.run([sys.executable, EXAMPLES / script], cwd=folder, check=True)
        for name in PICTURES[script]:
            with Image.open(Path(folder, name)) as picture:
                # A palette of 256 colours makes the file about a third of the size.
                small = picture.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
            small.save(images / name, optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("scripts", nargs="*", metavar="SCRIPT", help=", ".join(PICTURES))
    scripts = [Path(script).name for script in parser.parse_args().scripts] or list(PICTURES)
    if unknown := [script for script in scripts if script not in PICTURES]:
        parser.error(f"{', '.join(unknown)} draws no picture of the manual")
    for script in scripts:
        print(f"Running {script}", flush=True)
        draw(script)


if __name__ == "__main__":
    main()
