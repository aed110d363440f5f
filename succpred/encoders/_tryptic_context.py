"""What a mass spectrometer can see of a site."""

import numpy as np

from succpred.encoders._digest_encoder import DigestEncoder, digest
from succpred.encoders._scales import HYDROPATHY_TENTHS, one_of
from succpred.sites import Sites

_COUNTED = {"acids": one_of("DE"), "H": one_of("H"), "C": one_of("C"), "M": one_of("M")}


class TrypticContext(DigestEncoder):
    """Describe the peptide in which mass spectrometry would see the site: 10 features.

    They are the number of residues between the site and the first and second cut on each side,
    and the peptide's length, mean Kyte-Doolittle hydropathy and counts of acids, H, C and M. The
    modified lysine is not cut. A terminus, or the end of a given peptide, counts as a cut.

    Parameters
    ----------
    protease : str, default="trypsin"
        trypsin, trypsin/p, lys-c, lys-c/p, arg-c, glu-c, chymotrypsin, asp-n or lys-n.

    See Also
    --------
    PeptideComposition : More about the same peptide.

    References
    ----------
    Kyte and Doolittle 1982, J. Mol. Biol. 157:105.

    Examples
    --------
    >>> encoder = TrypticContext().set_output(transform="pandas")
    >>> encoder.fit_transform(["AARDEKAGRAA"])["peptide_length"].item()  # DEKAGR
    6.0
    """

    def feature_names(self) -> list[str]:
        cuts = ["cut_before", "second_cut_before", "cut_after", "second_cut_after"]
        return cuts + [f"peptide_{name}" for name in ["length", "hydropathy", *_COUNTED]]

    def encode(self, sites: Sites) -> np.ndarray:
        (outer_start, start, end, outer_end), counts = digest(sites, self.protease)
        return np.column_stack(
            [
                sites.offset - start,
                sites.offset - outer_start,
                end - sites.offset - 1,
                outer_end - sites.offset - 1,
                end - start,
                counts @ HYDROPATHY_TENTHS / (10 * (end - start)),
                *(counts @ table for table in _COUNTED.values()),
            ]
        )
