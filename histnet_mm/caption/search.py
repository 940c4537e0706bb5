"""Beam search over a batch of images.

Shapes: N unfinished images, k beams, V words, T words so far.
"""

import torch
from torch import Tensor

from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.caption.vocabulary import BOUNDARY, UNKNOWN


@torch.no_grad()
def beam_search(lstm: ImageLSTM, features: Tensor, beams: int, max_length: int) -> list[list[int]]:
    """Return each image's likeliest sentence of 1 to ``max_length`` known words.

    A sentence ends when its end is among the k best continuations, so one beam is greedy search.
    An image leaves the batch once no live beam can beat its best ended sentence. If none has
    ended by ``max_length``, its best live beam is returned.
    """
    device, num_words = features.device, lstm.output.out_features
    results: list[list[int]] = [[] for _ in features]
    images = torch.arange(len(features), device=device)
    image_gates = lstm.from_image(features)[:, None]
    history = torch.full((len(features), 1, 1), BOUNDARY, device=device)  # (N, k, 1 + T)
    scores = features.new_zeros(len(features), 1)
    best_ended = features.new_full((len(features),), -torch.inf)
    state = None
    for length in range(max_length + 1):
        words, places = history[..., -1].unique(return_inverse=True)
        state = lstm.step(lstm.word_gates(words)[places] + image_gates, state)
        steps = lstm.output(state[0]).log_softmax(2)
        ended, ended_beam = (scores + steps[..., BOUNDARY]).max(1)
        steps[..., : UNKNOWN + 1] = -torch.inf
        steps, next_words = steps.topk(min(beams, num_words - 2), dim=2)
        candidates = (scores[..., None] + steps).flatten(1)
        scores, chosen = candidates.topk(min(beams, candidates.shape[1]), dim=1)

        makes_the_cut = (ended >= scores[:, -1]) | (scores.shape[1] < beams)
        improved = makes_the_cut & (ended > best_ended) & (length > 0)
        best_ended = torch.where(improved, ended, best_ended)
        never_ended = best_ended.isinf() & (length == max_length)
        rows = (improved | never_ended).nonzero()[:, 0]
        sentences = history[rows, torch.where(improved, ended_beam, 0)[rows], 1:]
        for image, sentence in zip(images[rows].tolist(), sentences.tolist(), strict=True):
            results[image] = sentence

        live = (scores[:, 0] > best_ended).nonzero()[:, 0]
        if not len(live):
            break
        parents = live[:, None], chosen[live] // steps.shape[2]
        new_words = next_words.flatten(1).gather(1, chosen)[live]
        history = torch.cat([history[parents], new_words[..., None]], dim=2)
        state = state[0][parents], state[1][parents]
        images, image_gates, scores, best_ended = (
            values[live] for values in (images, image_gates, scores, best_ended)
        )
    return results
