"""Success, by López et al. 2018."""

from typing import Any, Literal

from imblearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from succpred.classifiers import CalibratedThresholdClassifier, MatrixSVC
from succpred.encoders import PSSMBigram, StructureBigram, StructureWindow
from succpred.pipelines._compose import refuse_unused_sources, site_model
from succpred.profiles import Source
from succpred.sampling import KNNUndersampler
from succpred.splitting import SitePipeline, as_splitter


def make_success(
    *,
    flank: int = 15,
    pssm: Source | None = None,
    structure: Source | None = None,
    encoders: Any = None,
    classifier: Any = None,
    threshold: Literal["learned", "paper"] = "learned",
    probability: bool = False,
    cv: Any = 2,
    modification: str | None = None,
    n_jobs: int | None = None,
    random_state: Any = 0,
) -> SitePipeline:
    """Make Success: 657 structure and profile features, kNN undersampling and an SVM.

    The sampler reduces the larger class, which is usually the unmodified lysines. `sample_weight`
    is not supported, because the sampler would drop rows and not their weights.

    Read more in the [user guide](../success.md), which lists where the defaults differ from the
    paper.

    Parameters
    ----------
    flank : int, default=15
        Residues on each side of the lysine. Use 10 for 21-residue peptides.
    pssm, structure : source, default=None
        The sources of the sequence profile and of the predicted structure.
        By default `PredictedProfiles()`.
    encoders : transformer or list, default=None
        Replaces the three default encoders.
    classifier : classifier, default=None
        Replaces the SVM. An `SVC` is converted to a `MatrixSVC` with the same parameters, which is
        faster and which `save_model` can store.
    threshold : {"learned", "paper"}, default="learned"
        The decision threshold of `predict`. "learned" maximises balanced accuracy on inner test
        folds, which are not undersampled. "paper" keeps the SVM's own threshold of 0, which
        predicts most lysines of whole proteins as modified.
    probability : bool, default=False
        Add `predict_proba`, calibrated on the same inner folds. With `threshold="paper"`, the
        decision threshold is then a probability of 0.5.
    cv : int or splitter, default=2
        The inner folds. A number means `ProteinKFold`.
    modification : str, default=None
        The modification that the labels describe, as in `make_succpred`.
    n_jobs : int, default=None
        The number of inner folds to fit in parallel.
    random_state : int, RandomState or None, default=0
        Seeds the inner folds.

    Returns
    -------
    SitePipeline
        An unfitted Pipeline of the steps `sites`, `features` and `classifier`. The last one wraps
        the steps `scale`, `sample` and `svc`. With `threshold="paper"` and `probability=False`,
        those three are steps of the Pipeline itself.

    References
    ----------
    López et al. 2018, doi:10.1186/s12864-017-4336-8.

    Examples
    --------
    >>> list(make_success(threshold="paper").named_steps)
    ['sites', 'features', 'scale', 'sample', 'svc']
    """
    if threshold not in ("learned", "paper"):
        raise ValueError(f'threshold must be "learned" or "paper"; got {threshold!r}.')
    refuse_unused_sources(encoders, pssm=pssm, structure=structure)
    if encoders is None:
        encoders = [
            StructureWindow(flank, source=structure),
            PSSMBigram(flank, source=pssm),
            StructureBigram(flank, source=structure),
        ]
    if classifier is None:
        classifier = MatrixSVC(C=1, gamma=0.01, tol=1e-3)
    elif type(classifier) is SVC:
        classifier = MatrixSVC(**classifier.get_params())
    steps = [
        ("scale", MinMaxScaler()),
        ("sample", KNNUndersampler()),
        ("svc", classifier),
    ]
    if threshold == "paper" and not probability:
        return site_model(encoders, steps, modification=modification)

    # The wrapper goes around the sampler: after the sampler, it would see a prevalence of 0.5.
    model = CalibratedThresholdClassifier(
        Pipeline(steps),
        rule="balanced" if threshold == "learned" else 0.5,
        calibrate=probability,
        cv=as_splitter(cv, random_state),
        n_jobs=n_jobs,
    )
    return site_model(encoders, [("classifier", model)], modification=modification)
