import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from histnet_mm.caption import retrieval
from histnet_mm.caption.lstm import ImageLSTM
from histnet_mm.caption.search import beam_search
from histnet_mm.caption.vocabulary import BOUNDARY, UNKNOWN


def model(words=5, seed=0):
    torch.manual_seed(seed)
    lstm = ImageLSTM(words, feature_size=3, embed_size=4, hidden_size=6, dropout=0).eval()
    for parameter in lstm.parameters():
        torch.nn.init.normal_(parameter, std=1.5)
    return lstm.requires_grad_(False)


def log_probability(lstm, feature, sentence):
    return -lstm(feature[None], [sentence])


def test_a_step_is_equations_6_3_to_6_8():
    lstm, image, h, c = model(), torch.randn(3), torch.randn(6), torch.randn(6)
    x = lstm.embedding.weight[2]
    weights = (
        lstm.from_word.weight,
        lstm.from_image.weight,
        lstm.from_hidden.weight,
        lstm.from_image.bias,
    )
    i, f, o, g = (
        wx @ x + wv @ image + wh @ h + b
        for wx, wv, wh, b in zip(*(w.chunk(4) for w in weights), strict=True)
    )
    cell = f.sigmoid() * c + i.sigmoid() * g.tanh()
    actual = lstm.step(lstm.word_gates(torch.tensor(2)) + lstm.from_image(image), (h, c))
    assert_close(actual, (o.sigmoid() * cell.tanh(), cell))


@given(seed=st.integers(0, 999))
def test_a_wide_beam_is_exhaustive_search(seed):
    lstm, features = model(seed=seed), torch.randn(2, 3)
    sentences = [list(s) for n in (1, 2, 3) for s in itertools.product((2, 3, 4), repeat=n)]
    best = [max(sentences, key=lambda s: log_probability(lstm, f, s)) for f in features]
    assert beam_search(lstm, features, beams=200, max_length=3) == best


@given(seed=st.integers(0, 999))
def test_one_beam_is_greedy(seed):
    lstm, feature, words, state = model(9, seed), torch.randn(1, 3), [BOUNDARY], None
    while len(words) <= 6:
        state = lstm.step(
            lstm.word_gates(torch.tensor(words[-1:])) + lstm.from_image(feature), state
        )
        logits = lstm.output(state[0])[0]
        logits[UNKNOWN if len(words) > 1 else [UNKNOWN, BOUNDARY]] = -torch.inf
        if logits.argmax() == BOUNDARY:
            break
        words.append(logits.argmax().item())
    assert beam_search(lstm, feature, beams=1, max_length=6) == [words[1:]]


@given(seed=st.integers(0, 999), beams=st.integers(1, 5))
def test_batch_mates_do_not_matter(seed, beams):
    lstm, features = model(9, seed), torch.randn(5, 3)
    alone = [beam_search(lstm, feature[None], beams, 7)[0] for feature in features]
    assert beam_search(lstm, features, beams, 7) == alone


def test_never_the_unknown_word_and_a_caption_even_if_no_beam_ends():
    lstm = model(9)
    lstm.output.bias[UNKNOWN], lstm.output.bias[BOUNDARY] = 50, -1000
    for sentence in beam_search(lstm, torch.randn(4, 3), beams=3, max_length=5):
        assert len(sentence) == 5 and min(sentence) > UNKNOWN


@given(sentences=st.lists(st.lists(st.integers(1, 3), max_size=5), min_size=1, max_size=12))
def test_prefix_trees_score_as_teacher_forcing(sentences):
    lstm, features = model(), torch.randn(3, 3)
    expected = torch.tensor([[log_probability(lstm, f, s) for s in sentences] for f in features])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(retrieval, 'SENTENCES_PER_TREE', 5)
        patch.setattr(retrieval, 'STATES_PER_STEP', 7)
        gallery = retrieval.Gallery(sentences, features.device)
        assert_close(gallery.log_likelihoods(lstm, features), expected)


def test_ranks_worked_by_hand():
    # Sentence 0 is short and likeliest for both images; dividing by its prior stops it winning.
    scores = torch.tensor([[-1.0, -9, -5], [-1.1, -6, -4]])
    to_sentence, to_image = retrieval.retrieval_ranks(list(scores), torch.tensor([0, 1, 0]))
    assert (to_sentence.tolist(), to_image.tolist()) == ([1, 1], [1, 1, 2])


def test_a_model_that_ignores_the_image_ranks_last():
    to_sentence, to_image = retrieval.retrieval_ranks(list(torch.zeros(3, 3)), torch.arange(3))
    assert to_sentence.tolist() == to_image.tolist() == [3, 3, 3]
