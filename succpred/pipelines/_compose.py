"""The steps that every model's Pipeline starts with."""

from typing import Any

from imblearn.pipeline import Pipeline
from sklearn.base import clone

from succpred.encoders import encoder_union
from succpred.models import parts
from succpred.sites import SiteIndexer


def site_pipeline(
    encoders: Any,
    steps: list[tuple[str, Any]],
    pos_label: Any,
    protease: str | None = None,
    modification: str | None = None,
) -> Pipeline:
    """Put `sites` and `features` before `steps`, with the pandas output that carries the groups.

    A `protease` goes to every encoder that digests.
    """
    indexer = SiteIndexer(pos_label=pos_label, protease=protease, modification=modification)
    # Cloned, so that nothing here or in fit changes an object that the caller still holds.
    model = clone(Pipeline([("sites", indexer), ("features", encoder_union(encoders)), *steps]))
    for encoder in parts(model["features"]):
        if protease is not None and (own := vars(encoder).get("protease")):
            if own.lower() not in ("trypsin", str(protease).lower()):
                raise ValueError(f"protease={protease!r} contradicts the encoder {encoder!r}.")
            encoder.set_params(protease=protease)
    return model.set_output(transform="pandas")


def refuse_unused_sources(encoders: Any, **sources: Any) -> None:
    """A source beside custom encoders would be ignored, and the default stand in for it."""
    if encoders is not None and (given := [k for k, v in sources.items() if v is not None]):
        raise ValueError(
            f"{given[0]}= sets the source of the default encoders. With encoders=, give each "
            "encoder its own source=."
        )
