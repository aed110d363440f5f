"""One made-up protein in each program's layout."""

SEQUENCE = "MKAXE"


def _rows(template, first=1):
    return "".join(template.format(n=n, a=a) + "\n" for n, a in enumerate(SEQUENCE, first))


_SCORES = "  4-10-11" + "  0" * 17
_PSSM_ROWS = "".join(
    f"{n:5} {a} {_SCORES} {0 if a == 'X' else 100:4}{'   0' * 19}  0.50 inf\n"
    for n, a in enumerate(SEQUENCE, 1)
)
_ATOMS = {"N": (0, 0, 0), "CA": (1.2, 0.8, 0.1), "C": (2.4, 0, 0.4)}

SAMPLES = {
    "pssm": "\nLast position-specific scoring matrix computed\n"
    + "  ".join("ARNDCQEGHILKMFPSTWYV" * 2)
    + f"\n{_PSSM_ROWS}\n                      K         Lambda\nPSI Gapped  0.04  0.26\n",
    "spider2": "#\tAA\tSS\tASA\tPhi\tPsi\tTheta(i-1=>i+1)\tTau(i-2=>i+1)\tP(C)\tP(E)\tP(H)\n"
    + _rows("{n}\t{a}\tH\t 50\t-60\t-40\t90\t55\t0.2\t0.1\t0.7"),
    "spider3": "# SEQ SS ASA Phi Psi Theta(i-1=>i+1) Tau(i-2=>i+2) HSE_up HSE_down P(C) P(H) P(E)\n"
    + _rows("{n} {a} H 50 -60 -40 90 55 3 4 0.2 0.7 0.1"),
    "spot1d": "#\tAA\tSS3\tASA \ttheta\ttau \tphi \tpsi \tP(3-C)\tP(3-E)\tP(3-H)\t\n"
    + _rows("{n}\t{a}\tH\t50\t90\t55\t-60\t-40\t20\t10\t70", first=0),
    "netsurfp": "id, seq, n, asa, q3, p[q3_H], p[q3_E], p[q3_C], phi, psi, disorder\n"
    + _rows(">A kinase, putative,{a},{n},50,H,0.7,0.1,0.2,-60,-40,0.25"),
    "vsl2": "VSL2 Predictor\n1-4\n====\nNO. RES. PREDICTION DISORDER\n----\n"
    + _rows("{n}\t{a}\t0.25\t.")
    + "====\n",
    "iupred": "# IUPred2A\n>A\n# POS\tRES\tIUPRED\tANCHOR\n" + _rows("{n}\t{a}\t0.25\t0.9"),
    "caid": ">other\n1\tG\t0.5\t1\n>A\n" + _rows("{n}\t{a}\t0.25\t"),
    "pdb": "".join(
        f"ATOM  {3 * n + i:5}  {atom:<3} {name} A{n:4}    {x + 3.6 * n:8.3f}{y * (-1) ** n:8.3f}"
        f"{z:8.3f}  1.00 75.00           {atom[0]}\n"
        for n, name in enumerate(["MET", "LYS", "ALA", "UNK", "GLU"], 1)
        for i, (atom, (x, y, z)) in enumerate(_ATOMS.items())
    )
    + "END\n",
}
