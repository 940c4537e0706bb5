"""BLEU, METEOR, ROUGE-L and CIDEr from pycocoevalcap's scorers."""

import logging
import shutil
import threading
from collections.abc import Sequence
from functools import cache

from mmengine.logging import print_log
from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge

from histnet_mm.caption.tokenizer import tokenize

METEOR_SECONDS = 900


class _Meteor(Meteor):
    def __del__(self) -> None:
        """The scorer's own waits for a lock that an error leaves held."""


@cache
def _has_java() -> bool:
    found = shutil.which('java') is not None
    if not found:
        print_log(
            'METEOR needs Java, which was not found; leaving it out.', 'current', logging.WARNING
        )
    return found


def _meteor(references: dict, candidates: dict) -> float:
    scorer = _Meteor()
    watchdog = threading.Timer(METEOR_SECONDS, scorer.meteor_p.kill)
    watchdog.start()
    try:
        return scorer.compute_score(references, candidates)[0]
    finally:
        watchdog.cancel()
        scorer.meteor_p.kill()
        scorer.meteor_p.wait()


def caption_scores(
    captions: Sequence[str], references: Sequence[Sequence[str]], meteor: bool = True
) -> dict[str, float]:
    """Score raw captions against each one's raw references, as one corpus."""
    return token_scores(
        {i: [' '.join(tokenize(caption))] for i, caption in enumerate(captions)},
        {i: [' '.join(tokenize(text)) for text in texts] for i, texts in enumerate(references)},
        meteor,
    )


def token_scores(candidates: dict, truths: dict, meteor: bool = True) -> dict[str, float]:
    """Score text that is tokenised already, given as lists of sentences by image."""
    bleus, _ = Bleu(4).compute_score(truths, candidates, verbose=0)
    scores = {f'BLEU-{order}': score for order, score in enumerate(bleus, start=1)}
    if meteor and _has_java():
        try:
            scores['METEOR'] = _meteor(truths, candidates)
        except (OSError, ValueError) as error:
            print_log(f"METEOR's Java process failed ({error}).", 'current', logging.WARNING)
    scores['ROUGE-L'] = Rouge().compute_score(truths, candidates)[0]
    scores['CIDEr'] = Cider().compute_score(truths, candidates)[0]
    return {name: float(score) for name, score in scores.items()}
