"""Predicted structures, in PDB or mmCIF: AlphaFold 2 and 3, ColabFold and ESMFold."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from Bio.Data.PDBData import protein_letters_3to1_extended
from Bio.PDB import MMCIFParser, PDBParser
from Bio.PDB.SASA import ShrakeRupley
from scipy.ndimage import binary_opening

from succpred.profiles._base import Profile

_BACKBONE = ("N", "CA", "C")
_EXPERIMENT = re.compile(
    r"^(EXPDTA|_exptl\.method)\s+['\"]?(X-RAY|SOLUTION|SOLID|ELECTRON|NEUTRON)", re.MULTILINE
)


def parse_model(text: str) -> list[Profile]:
    """Read each protein chain of the first model."""
    if _EXPERIMENT.search(text):
        raise ValueError("this is an experimental structure: its B-factors are not pLDDT")
    is_cif = bool(re.search(r"^data_", text, re.MULTILINE))
    # ESMFold and ColabFold may omit END, so the only sign of truncation is an incomplete line.
    last = text.rstrip().rpartition("\n")[2]
    if not is_cif and last.startswith(("ATOM", "HETATM")) and len(last) < 66:
        raise ValueError("the file is cut off in its last line")
    parser = MMCIFParser(QUIET=True) if is_cif else PDBParser(PERMISSIVE=False, QUIET=True)
    try:
        model = parser.get_structure("model", io.StringIO(text))[0]
    except Exception as error:  # Biopython raises arbitrary exceptions on a damaged file
        raise ValueError(f"the model is damaged or cut off ({error!r})") from None
    return [_profile(chain, residues) for chain in model if (residues := _residues(chain))]


def _residues(chain: Any) -> list[Any]:
    """List a chain's amino acids, including modified ones (hetero groups with a peptide bond)."""
    groups = [group for group in chain if "CA" in group]
    residues = []
    for i, group in enumerate(groups):
        neighbours = groups[max(i - 1, 0) : i + 2]
        if group.id[0] == " " or any(_bonded(group, g) or _bonded(g, group) for g in neighbours):
            if not all(atom in group for atom in _BACKBONE):
                raise ValueError(f"residue {group.id[1]} lacks backbone atoms: it is cut off")
            residues.append(group)
    return residues


def _bonded(first: Any, second: Any) -> bool:
    # The bond is 1.3 Å long, but unrelaxed models stretch it.
    return first is not second and "C" in first and "N" in second and first["C"] - second["N"] < 3


def _profile(chain: Any, residues: list[Any]) -> Profile:
    numbers = np.array([[*atom.coord, atom.bfactor] for atom in chain.get_atoms()])
    if not (np.abs(numbers) < 1e5).all():
        raise ValueError(f"chain {chain.id} has a coordinate or pLDDT that is not a number")
    plddt = np.array([residue["CA"].bfactor for residue in residues])
    if plddt.max() > 100:  # as in a template that a predictor saved without its header
        raise ValueError(f"chain {chain.id} has B-factors over 100, which cannot be pLDDT")
    plddt = plddt / (100 if plddt.max() > 1 else 1)  # ESMFold's server writes 0 to 1
    backbone = np.array([[r[atom].coord for r in residues] for atom in _BACKBONE], dtype=float)
    tracks = {**_angles(*backbone), "disorder": np.clip(1 - plddt, 0, 1)}
    tracks["ss3"] = secondary_structure(tracks["phi"], tracks["psi"])
    letters = (protein_letters_3to1_extended.get(r.resname.upper(), "X") for r in residues)
    return Profile("".join(letters), _ModelTracks(tracks, chain, residues), round(plddt.mean(), 4))


class _ModelTracks(Mapping[str, np.ndarray]):
    """A chain's tracks. ASA can take seconds, so it is only computed on request."""

    def __init__(self, ready: dict[str, np.ndarray], chain: Any, residues: list[Any]) -> None:
        self._ready, self._chain, self._residues = ready, chain, residues

    def __iter__(self) -> Iterator[str]:
        return iter([*self._ready, "asa"])

    def __len__(self) -> int:
        return len(self._ready) + 1

    def __contains__(self, track: object) -> bool:
        return track == "asa" or track in self._ready

    def __getitem__(self, track: str) -> np.ndarray:
        if track != "asa":
            return self._ready[track].astype(np.float32)
        ShrakeRupley().compute(self._chain, level="R")
        return np.array([residue.sasa for residue in self._residues], dtype=np.float32)


def _angles(n: np.ndarray, ca: np.ndarray, c: np.ndarray) -> dict[str, np.ndarray]:
    """Return the backbone angles as SPIDER2 defines them, with 0 where a terminus has none."""
    phi, psi, theta, tau = np.zeros((4, len(ca)))
    phi[1:] = _dihedral(c[:-1], n[1:], ca[1:], c[1:])
    psi[:-1] = _dihedral(n[:-1], ca[:-1], c[:-1], n[1:])
    back, on = ca[:-2] - ca[1:-1], ca[2:] - ca[1:-1]
    theta[1:-1] = np.arctan2(np.linalg.norm(np.cross(back, on), axis=1), np.vecdot(back, on))
    tau[2:-1] = _dihedral(ca[:-3], ca[1:-2], ca[2:-1], ca[3:])
    return dict(
        zip(("phi", "psi", "theta", "tau"), np.degrees([phi, psi, theta, tau]), strict=True)
    )


def _dihedral(a: np.ndarray, b: np.ndarray, c: np.ndarray, d: np.ndarray) -> np.ndarray:
    axis = c - b
    near, far = np.cross(b - a, axis), np.cross(axis, d - c)
    return np.arctan2(np.linalg.norm(axis, axis=1) * np.vecdot(b - a, far), np.vecdot(near, far))


def secondary_structure(phi: np.ndarray, psi: np.ndarray) -> np.ndarray:
    """One-hot encode helix, strand and coil, from runs of three in a Ramachandran region."""
    helix = binary_opening((phi > -110) & (phi < -30) & (psi > -75) & (psi < 5), np.ones(3))
    extended = (phi > -175) & (phi < -75) & ((psi > 100) | (psi < -170))
    strand = binary_opening(extended, np.ones(3))
    return np.column_stack([helix, strand, ~(helix | strand)])
