"""BLEU, METEOR, ROUGE-L and CIDEr from pycocoevalcap's scorers."""

import shutil
import threading
from collections.abc import Sequence
from functools import cache

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge

from histnet_mm.caption.tokenizer import tokenize
from histnet_mm.tasks.unscored import leave_out

METEOR_SECONDS = 900


class _Meteor(Meteor):
    def __del__(self) -> None:
        """The scorer's own waits for a lock that an error leaves held."""


@cache
def _has_java() -> bool:
    found = shutil.which('java') is not None
    if not found:
        leave_out('METEOR', 'it needs Java, which was not found')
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
    truths = _with_words(truths)
    if not truths:
        return {}
    candidates = {image: candidates[image] for image in truths}
    longest = max(len(caption.split()) for (caption,) in candidates.values())
    if not longest:
        return leave_out('every score', 'the model wrote no word for any image')

    bleus, _ = Bleu(4).compute_score(truths, candidates, verbose=0)
    scores = {f'BLEU-{order}': score for order, score in enumerate(bleus[:longest], start=1)}
    if longest < len(bleus):
        leave_out(f'BLEU-{longest + 1} and above', f'no caption has {longest + 1} words')
    if meteor and _has_java():
        try:
            scores['METEOR'] = _meteor(truths, candidates)
        except (OSError, ValueError) as error:
            leave_out('METEOR', f'its Java process failed ({error})')
    scores['ROUGE-L'] = Rouge().compute_score(truths, candidates)[0]
    if len({frozenset(references) for references in truths.values()}) > 1:
        scores['CIDEr'] = Cider().compute_score(truths, candidates)[0]
    else:
        leave_out('CIDEr', 'it weights words by rarity, so it needs images whose references differ')
    return {name: float(score) for name, score in scores.items()}


def _with_words(truths: dict) -> dict:
    """Drop the references that hold no word, and the images that are left with none."""
    worded = {image: [text for text in texts if text.strip()] for image, texts in truths.items()}
    kept = {image: texts for image, texts in worded.items() if texts}
    if len(kept) < len(truths):
        count = f'{len(truths) - len(kept)} of the {len(truths)} images'
        leave_out(count, 'they have no reference caption with a word in it')
    return kept
