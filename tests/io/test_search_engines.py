"""What one program writes in its own way."""

import pytest
from lysine_labels import labels, read

SURE = "A\t_PLK[Succinyl (K)]VNQ_.2"
PAIR = "A\t_GHK[Succinyl (K)]DKW_.2"
SPELT = "_GHK[Succinyl (K): {}%]DK[Succinyl (K): {}%]W_"
# A column of localisation, and its cells for the sure site, for a tie and for a clear winner.
LOCALISATIONS = [
    ("EG.PTMLocalizationProbabilities", "_PLK[Succinyl (K): 100%]VNQ_", SPELT.format(50, 50),
     SPELT.format(99.5, 0.5)),
    ("EG.PTMProbabilities [Succinyl (K)]", "1", "0.5;0.5", "0.99999;1e-05"),
    ("EG.PTMAssayProbability", "1", "0.5", "0.99"),
]  # fmt: skip


def pivot(columns, *rows):
    names = [f"[{n}] {run}.raw.{name}" for name in columns for n, run in enumerate("ab", 1)]
    lines = [["PG.ProteinGroups", "EG.PrecursorId", *names], *rows]
    return "\n".join("\t".join(map(str, line)) for line in lines)


@pytest.mark.parametrize(("column", "sure", "tie", "clear"), LOCALISATIONS)
@pytest.mark.parametrize(
    ("judge", "good", "bad"),
    [("EG.Qvalue", 0.001, 0.6), ("EG.Qvalue", 0, "NaN"), ("EG.Identified", "True", "False")],
)
def test_one_run_of_a_pivot_must_both_identify_and_localise(
    column, sure, tie, clear, judge, good, bad
):
    def with_runs(*cells, **options):
        text = pivot([judge, column], [SURE, good, good, sure, sure], [PAIR, *cells])
        return labels(text, **options)

    assert with_runs(good, bad, tie, clear) == "0??100"
    assert with_runs(good, bad, "Filtered", clear) == "0??100"
    assert with_runs(bad, good, tie, clear) == with_runs(good, good, tie, clear)
    assert with_runs(bad, good, tie, clear)[1] == "1"
    if bad == 0.6:
        assert with_runs(good, bad, tie, clear, max_q_value=1)[1] == "1"


def test_one_run_of_a_pivot_must_pass_every_q_value():
    text = pivot(["EG.Qvalue", "PG.Qvalue"], [SURE, 0, 0.5, 0, 0.5], [PAIR, 0, 0.5, 0.5, 0])
    assert labels(text) == "0?0100"
    assert read(text)[0].attrs["left_out"] == {"rows that pass in no one run": 1}


def evidence(name):
    return (
        f"Raw file\tProteins\tModified sequence\t{name} Probabilities\t{name} Score Diffs\t{name}\n"
        f"a\tA\t_PLK({name})VNQ_\tPLK(1)VNQ\tPLK(80.1)VNQ\t1\n"
        f"a\tA\t_GHK({name})DKW_\tGHK(0.5)DK(0.5)W\tGHK(0.4)DK(-0.4)W\t1\n"
        "a\tA\t_AEIFK_\t\t\t0\n"
    )


@pytest.mark.parametrize("name", ["Crot(K)", "Croton (K)", "Kcr", "crotonyl_K"])
def test_maxquant_users_name_their_modifications_themselves(name):
    assert labels(evidence(name), modification="crotonylation") == "0??100"
    with pytest.raises(ValueError, match=r"no succinylation, only \['crotonylation'\]"):
        read(evidence(name), modification="succinylation")


def test_an_unknown_modification_name_needs_an_explicit_argument():
    text = evidence("Mod7 (K)")
    assert labels(text) == "0??100"
    with pytest.raises(
        ValueError, match=r'means lactylation, also pass columns={"modification": N'
    ):
        read(text, modification="Kla")
    assert labels(text, modification="Kla", columns={"modification": None}) == "0??100"
