"""Metrics for the Convnets, for captions and for retrieval. Each sees the whole set at once."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.logging import MMLogger
from mmengine.registry import METRICS

from histnet_mm.caption.retrieval import retrieval_ranks
from histnet_mm.caption.scores import caption_scores
from histnet_mm.caption.whole_set import WholeSetMetric
from histnet_mm.files import replacing
from histnet_mm.tasks.unscored import leave_out

DIVERGED = "the model's outputs hold NaN, so its training has diverged"


def average_precision(scores: np.ndarray, targets: np.ndarray) -> float:
    """Average, over the positives, the precision among all that score at least as high."""
    positives = np.sort(scores[targets])
    hits = len(positives) - np.searchsorted(positives, positives)
    return float(np.mean(hits / (len(scores) - np.searchsorted(np.sort(scores), positives))))


@METRICS.register_module()
class MultiLabelMetric(WholeSetMetric):
    """mAP over the labels that occur in the split."""

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        scores, targets = (
            torch.stack([result[key] for result in results], dim=1).numpy()
            for key in ('scores', 'targets')
        )
        if not targets.any():
            return leave_out('mAP', 'no image of the split has any of the labels')
        if np.isnan(scores).any():
            return leave_out('mAP', DIVERGED)
        labels = zip(scores, targets, strict=True)
        return dict(
            mAP=100 * float(np.mean([average_precision(s, t) for s, t in labels if t.any()]))
        )


@METRICS.register_module()
class CaptionMetric(WholeSetMetric):
    """BLEU 1-4, METEOR, ROUGE-L and CIDEr.

    Args:
        meteor: It needs Java and takes some seconds to start.
        results_file: Where the captions go, in COCO's format; by default beside the run's log.
        options: ``BaseMetric``'s, such as ``prefix``.
    """

    def __init__(
        self, meteor: bool = True, results_file: str | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.meteor, self.results_file = meteor, results_file

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        log = MMLogger.get_current_instance().log_file
        if path := self.results_file or (log and Path(log).with_name('captions.json')):
            with replacing(path) as partial:
                rows = [dict(image_id=r['image_id'], caption=r['caption']) for r in results]
                partial.write_text(json.dumps(rows, indent=0))
        captions, references = ([r[key] for r in results] for key in ('caption', 'references'))
        return caption_scores(captions, references, self.meteor)


@METRICS.register_module()
class RetrievalMetric(WholeSetMetric):
    """R@1, R@5, R@10 and the median rank, from image to sentence and back."""

    def compute_metrics(self, results: list[dict]) -> dict[str, float]:
        if len(results) < 2:
            return leave_out('retrieval', 'one image has no others to be ranked against')
        if any(result['scores'].isnan().any() for result in results):
            return leave_out('retrieval', DIVERGED)
        counts = torch.tensor([len(result['references']) for result in results])
        both_ways = retrieval_ranks([r['scores'] for r in results], torch.repeat_interleave(counts))
        scores: dict[str, float] = {}
        for direction, ranks in zip(('i2s', 's2i'), both_ways, strict=True):
            scores |= {
                f'{direction}.R@{k}': 100 * (ranks <= k).double().mean().item() for k in (1, 5, 10)
            }
            scores[f'{direction}.MedR'] = float(np.median(ranks))
        return scores
