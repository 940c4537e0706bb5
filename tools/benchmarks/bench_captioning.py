"""Beam search and retrieval, with the shipped captioner on prepared Flickr8k."""

import torch
from harness import race, report
from torch import Tensor

from histnet_mm.apis import load_inferencer
from histnet_mm.caption.datasets import CaptionDataset
from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.caption.retrieval import Gallery
from histnet_mm.caption.search import beam_search
from histnet_mm.caption.vocabulary import BOUNDARY

CONFIG = 'captioner-tuned_mv3_1xb100-1500_flickr8k'


def teacher_forcing(
    lstm: ImageLSTM, features: Tensor, sentences: list[list[int]], by_length: bool
) -> Tensor:
    """Score every pair in padded batches. Grouped by length, they hold almost no padding."""
    scores = features.new_empty(len(features), len(sentences))
    lengths = torch.tensor([len(sentence) for sentence in sentences])
    for members in (lengths.argsort() if by_length else torch.arange(len(lengths))).split(100):
        rows = [torch.tensor([BOUNDARY, *sentences[index], BOUNDARY]) for index in members]
        words = torch.nn.utils.rnn.pad_sequence(rows, padding_value=-1)
        for first in range(0, len(features), 10):
            images, state, total = lstm.from_image(features[first : first + 10])[:, None], None, 0
            for current, following in zip(words[:-1].clamp(min=0), words[1:], strict=True):
                state = lstm.step(lstm.word_gates(current) + images, state)
                steps = lstm.output(state[0]).float().log_softmax(2)
                total = total + steps[:, range(len(members)), following] * (following >= 0)
            scores[first : first + 10, members] = total
    return scores


@torch.no_grad()
def captioning(weights: str | None) -> None:
    model = load_inferencer(CONFIG, weights, 'cpu').model
    dataset, lstm = CaptionDataset('flickr8k', 'test'), model.lstm
    features = torch.tensor(model.load_features(dataset, training=True)[0][0])

    def search(batch: int) -> list[list[int]]:
        return [words for part in features.split(batch) for words in beam_search(lstm, part, 5, 20)]

    def same_captions(ours: list, theirs: list) -> None:
        assert sum(a != b for a, b in zip(ours, theirs, strict=True)) <= 1, 'the answers differ'

    rivals = {'ours': lambda: search(100), 'one image at a time': lambda: search(1)}
    report(f'beam search, {len(features)} images', race(rivals, same_captions, rounds=3))

    def same_scores(ours: Tensor, *rivals: Tensor) -> None:
        torch.testing.assert_close(rivals, (ours,) * len(rivals), rtol=0.02, atol=0.3)

    sentences, images = [model.vocabulary.encode(text) for text in dataset.captions], features[:10]
    gallery = Gallery(sentences, features.device)
    rivals = {
        'ours': lambda: gallery.log_likelihoods(lstm, images),
        'teacher forcing': lambda: teacher_forcing(lstm, images, sentences, False),
        'teacher forcing, grouped by length': lambda: teacher_forcing(
            lstm, images, sentences, True
        ),
    }
    with torch.autocast('cpu', enabled=model.uses_bf16(features.device)):
        timings = race(rivals, same_scores, rounds=3)
    report(f'retrieval, {len(images)} images x {len(sentences)} sentences', timings)
