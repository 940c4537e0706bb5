"""Score every sentence against every image, and rank both ways.

Shapes: I images, S sentences, P distinct prefixes of one length, H hidden units.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.caption.vocabulary import BOUNDARY

SENTENCES_PER_TREE = 256
STATES_PER_STEP = 1024  # bounds memory, and keeps a step's logits in cache


class Level(NamedTuple):
    """The prefixes of one length in a tree, and the sentences that pass through them."""

    parents: Tensor
    last_words: Tensor
    sentences: Tensor
    prefixes: Tensor
    next_words: Tensor


def _prefix_tree(sentences: Sequence[Sequence[int]], device: torch.device) -> list[Level]:
    levels, nodes = [], [0] * len(sentences)
    padded = [(BOUNDARY, *words, BOUNDARY) for words in sentences]
    for depth in range(max(map(len, padded)) - 1):
        children: dict[tuple[int, int], int] = {}
        steps = []
        for index, words in enumerate(padded):
            if depth + 1 < len(words):
                nodes[index] = children.setdefault((nodes[index], words[depth]), len(children))
                steps.append((index, nodes[index], words[depth + 1]))
        columns = *zip(*children, strict=True), *zip(*steps, strict=True)
        levels.append(Level(*(torch.tensor(column, device=device) for column in columns)))
    return levels


class Gallery:
    """Sentences as prefix trees, so that the LSTM reads a common beginning once.

    The sentences are sorted and cut into small trees, which loses little sharing.
    """

    def __init__(self, sentences: Sequence[Sequence[int]], device: torch.device) -> None:
        self.size = len(sentences)
        order = torch.tensor(sorted(range(self.size), key=lambda i: [*sentences[i]]), device=device)
        self.trees = [
            (members, _prefix_tree([sentences[i] for i in members.tolist()], device))
            for members in order.split(SENTENCES_PER_TREE)
        ]

    @torch.no_grad()
    def log_likelihoods(self, lstm: ImageLSTM, features: Tensor) -> Tensor:
        """Return log p(sentence | image), (I, S)."""
        scores = features.new_zeros(len(features), self.size)
        image_gates = lstm.from_image(features)
        for members, levels in self.trees:
            word_gates = [lstm.word_gates(level.last_words)[:, None] for level in levels]
            step = max(1, STATES_PER_STEP // max(map(len, word_gates)))
            for first in range(0, len(features), step):
                images = image_gates[first : first + step]
                totals, state = features.new_zeros(len(members), len(images)), None
                for level, words in zip(levels, word_gates, strict=True):
                    state = state and (state[0][level.parents], state[1][level.parents])
                    state = lstm.step(words + images, state)  # (P, images, H)
                    log_probabilities = lstm.output(state[0]).log_softmax(2, dtype=features.dtype)
                    picked = log_probabilities[level.prefixes, :, level.next_words]
                    totals.index_add_(0, level.sentences, picked)
                scores[first : first + step, members] = totals.T
        return scores


def retrieval_ranks(rows: Sequence[Tensor], owners: Tensor) -> tuple[Tensor, Tensor]:
    """Rank each image's best own sentence (I,) and each sentence's own image (S,), from 1.

    ``rows`` are the images' log-likelihoods (S,), and ``owners`` each sentence's image. A tie
    counts against the right answer. Ranking sentences, each one's mean probability over the
    gallery is divided out, or short generic sentences would win for every image.
    """
    prior, own = torch.full_like(rows[0], -torch.inf), torch.empty_like(rows[0])
    for image, row in enumerate(rows):
        prior = torch.logaddexp(prior, row)
        own = torch.where(owners == image, row, own)
    sentence_ranks, image_ranks = [], torch.zeros_like(owners)
    for image, row in enumerate(rows):
        gains, is_own = row - prior, owners == image
        sentence_ranks.append(1 + (~(gains[~is_own] < gains[is_own].max())).sum())
        image_ranks += ~(row < own)
    return torch.stack(sentence_ranks), image_ranks
