import pytest
from lysine_labels import labels, read

SURE, OTHER = "PLKVNQ\tA\t3-UNIMOD:64", "GHKDKW\tA\t3-UNIMOD:64"  # sites at 17 and at 8
TIE = "GHKDKW\tA\t3[MS, MS:1001876, modification probability, 0.5]-UNIMOD:64"


def section(kind, rows, columns=""):
    header = {"PSM": "PSH", "PEP": "PEH"}[kind]
    lines = [f"{header}\tsequence\taccession\tmodifications\t{columns}".strip()]
    return "\n".join(lines + [f"{kind}\t{row}" for row in rows]) + "\n\n"


def mztab(*sections, **scores):
    lines = [f"MTD\t{level}_search_engine_score[2]\t{text}\n" for level, text in scores.items()]
    return "".join(["MTD\tmzTab-version\t1.0.0\n", *lines, *sections])


def two_psms(column, good, bad, **scores):
    return mztab(section("PSM", [f"{SURE}\t{good}", f"{OTHER}\t{bad}"], column), **scores)


@pytest.mark.parametrize(
    "score",
    [
        "[MS, MS:1002354, PSM-level q-value, ]",
        "[MS,MS:1001491,percolator:Q value,]",
        "[MS, MS:1002054, MS-GF:QValue, ]",
        "[MS, MS:1003115, , ]",
        "[, , q-value, ]",
    ],
)
def test_a_score_that_the_metadata_call_a_q_value_is_a_filter(score):
    text = two_psms(
        "search_engine_score[1]\tsearch_engine_score[2]", "9\t0.01", "0\t0.02", psm=score
    )
    assert labels(text) == "0?0100"
    assert read(text)[0].attrs["left_out"] == {
        "rows with search_engine_score[2] past 0.01 or missing": 1
    }
    assert labels(text, max_q_value=0.05) == "010100"


@pytest.mark.parametrize(
    "scores",
    [
        {"psm": "[MS, MS:1001171, Mascot:score, ]"},
        {"psm": "[MS, MS:1002351, PSM-level local FDR, ]"},
        {"protein": "[MS, MS:1001869, protein-level q-value, ]"},
        {"peptide": "[MS, MS:1001868, distinct peptide-level q-value, ]"},
    ],
)
def test_other_scores_filter_only_if_asked(scores):
    text = two_psms("search_engine_score[2]", 0.001, 0.6, **scores)
    assert labels(text) == "010100"
    assert labels(text, max_q_value={"search_engine_score[2]": 0.1}) == "0?0100"
    with pytest.raises(ValueError, match="max_q_value= does not apply"):
        read(text, max_q_value=0.01)


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("opt_global_q-value", 0.001, 0.6),
        ("opt_global_q-value_score", 0, "null"),
        ("opt_global_cv_MS:1002354_PSM-level_q-value", "1e-4", 0.02),
        ("opt_global_MS:1001491", 0, 0.02),
        ("opt_global_a_QValue\topt_global_b_QValue", "null\t0.001", "0.001\t0.3"),
        ("opt_ms_run[1]_target_or_decoy\topt_ms_run[1]_decoy_index", "target\t1", "decoy\t0"),
        ("opt_global_target_decoy", "target+decoy", "decoy"),
        ("opt_global_cv_MS:1002217_decoy_peptide\topt_global_target_decoy", "0\tnull", "1\tnull"),
        ("opt_global_cv_PRIDE:0000303_Decoy_hit", 0, 1),
        ("opt_global_cv_MS:1002500_peptide_passes_threshold", "true", "false"),
        ("opt_global_rank", 1, 2),
        ("reliability", "null", 3),
    ],
)
def test_weak_matches_and_decoys_are_left_out(column, good, bad):
    assert labels(two_psms(column, good, bad)) == "0?0100"


def test_only_the_first_rank_counts():
    text = two_psms("search_engine_score[2]", 1, 2, psm="[MS, MS:1003358, XCorr rank, ]")
    assert read(text)[0].attrs["left_out"] == {"matches of a lower rank": 1}


@pytest.mark.parametrize(
    ("peptide", "psm", "expected"),
    [
        (OTHER, OTHER, "010100"),
        (OTHER, TIE, "0??100"),
        (TIE, OTHER, "0??100"),
        (OTHER, OTHER.replace("3-", "3|5-"), "0??100"),
        (OTHER, OTHER.replace("3-", "5-"), "0?1100"),
        (OTHER.replace("UNIMOD:64", "MOD:01819"), TIE, "0??100"),
        (OTHER, "GHKDKW\tA\tnull", "010100"),
    ],
)
def test_a_peptide_row_makes_a_site_only_if_it_has_no_psm(peptide, psm, expected):
    assert labels(mztab(section("PEP", [SURE, peptide]), section("PSM", [psm]))) == expected


def test_peptide_rows_below_the_psms_do_not_overrule_them():
    assert labels(mztab(section("PSM", [TIE]), section("PEP", [SURE, OTHER]))) == "0??100"


@pytest.mark.parametrize(
    ("of_peptide", "of_psm", "expected"),
    [(0, 0, "010100"), (0, 0.3, "0?0100"), (0.3, 0, "0?0100"), ("null", 0, "010100")],
)
def test_a_match_must_pass_in_both_sections(of_peptide, of_psm, expected):
    peptides = section(
        "PEP", [f"{SURE}\t0", f"{OTHER}\t{of_peptide}"], "best_search_engine_score[2]"
    )
    psms = section("PSM", [f"{OTHER}\t{of_psm}"], "opt_global_q-value")
    text = mztab(peptides, psms, peptide="[MS, MS:1001868, distinct peptide-level q-value, ]")
    assert labels(text) == expected
    counts = read(text)[0].attrs
    assert counts["rows_used"] + sum(counts["left_out"].values()) == 3


@pytest.mark.parametrize(
    "heavy", ["UNIMOD:65", "UNIMOD:66", "MOD:01315", "MOD:01316", "CHEMMOD:+104.0412"]
)
def test_heavy_succinic_anhydride_is_not_a_site(heavy):
    text = mztab(section("PSM", [SURE, OTHER.replace("UNIMOD:64", heavy)]))
    assert labels(text, modification="succinylation") == "0?0100"


def test_nothing_is_ignored_in_silence():
    psms = section("PSM", [SURE])
    with pytest.raises(ValueError, match="columns= names a column that is not among"):
        read(mztab(psms), columns={"localization": "opt_global_absent"})
    with pytest.raises(ValueError, match="opt_global_mine looks like labels"):
        read(mztab(section("PEP", [SURE]), two_psms("opt_global_mine", "yes", "no")))
    with pytest.raises(ValueError, match=r"further columns \['opt_global_q-value'\]"):
        read(mztab(psms) + two_psms("opt_global_q-value", 0, 0.5))
