import json
import os
import shutil
import zipfile

import numpy as np
import pytest
from pycocoevalcap.tokenizer.ptbtokenizer import PTBTokenizer

from histnet_mm.caption import scores
from histnet_mm.caption.attributes import image_atoms, top_attributes
from histnet_mm.caption.metrics import average_precision
from histnet_mm.caption.tokenizer import detokenize, tokenize
from histnet_mm.caption.vocabulary import UNKNOWN, Vocabulary, frequent_words

needs_java = pytest.mark.skipif(not shutil.which('java'), reason='needs Java')
needs_coco_text = pytest.mark.skipif(
    'HISTNET_CAPTION_TEXT' not in os.environ, reason='see docs/contributing.md'
)
TOKENS = {
    "The man's dog doesn't sit.": "the man 's dog does n't sit",
    'A "no-parking" sign (red), 3.5 ft. high!': 'a no-parking sign -lrb- red -rrb- 3.5 ft. high',
    "Two dogs' toys;\n black/white & blue...": 'two dogs toys black/white & blue',
    "It's 10:30 a.m. -- five o'clock cannot wait": "it 's 10:30 a.m. five o'clock can not wait",
    'Un café à $5': 'un café à $ 5',
}


def ptb(captions):
    tokenised = PTBTokenizer().tokenize({i: [dict(caption=c)] for i, c in enumerate(captions)})
    return [tokenised[index][0].split() for index in range(len(captions))]


@pytest.mark.parametrize(('caption', 'expected'), TOKENS.items())
def test_tokens(caption, expected):
    assert tokenize(caption) == expected.split() == tokenize(detokenize(expected.split()))


@needs_java
def test_those_are_the_ptb_tokens():
    assert ptb(list(TOKENS)[:4]) == [tokens.split() for tokens in list(TOKENS.values())[:4]]


def coco_text(name):
    with zipfile.ZipFile(os.environ['HISTNET_CAPTION_TEXT']) as archive:
        return json.loads(archive.read(name))


@needs_java
@needs_coco_text
def test_agreement_on_cocos_captions():
    captions = [item['caption'] for item in coco_text('captions_val2017.json')['annotations']]
    assert np.mean([tokenize(c) == t for c, t in zip(captions, ptb(captions), strict=True)]) > 0.999


@needs_java
@needs_coco_text
def test_the_published_example():
    references = coco_text('example/references_tokenised.json')
    results = {str(r['image_id']): r['caption'] for r in coco_text('example/results_raw.json')}
    candidates = {image: [' '.join(tokenize(results[image]))] for image in references}
    actual = scores.token_scores(candidates, references)
    published = [
        0.5793995755,
        0.4043912974,
        0.2785363857,
        0.1908290438,
        0.1952546718,
        0.3962526936,
        0.5997905185,
    ]
    assert list(actual.values()) == pytest.approx(published, abs=1e-9)


def test_scores_are_of_the_corpus_and_need_no_java(monkeypatch, caplog):
    monkeypatch.setenv('PATH', '')
    scores._has_java.cache_clear()
    actual = scores.caption_scores(
        ['A dog runs fast.', 'cats sleep'], [['a dog runs fast'], ['cats eat']]
    )
    scores._has_java.cache_clear()
    assert actual['BLEU-1'] == pytest.approx(5 / 6)  # the mean of the two sentences would be 3 / 4
    assert 'METEOR' not in actual


@needs_java
def test_meteor_of_a_perfect_caption():
    assert scores.caption_scores(['a dog runs'], [['A dog runs.']])['METEOR'] == pytest.approx(1)


def test_attributes_are_lemmas_by_part_of_speech_and_never_twice():
    captions = [['Two black dogs are running', 'a black dog runs'], ['a small dog on a run']]
    assert top_attributes(image_atoms(captions), per_group=2) == ['dog', 'run', 'black', 'small']


def test_vocabulary():
    vocabulary = Vocabulary(
        frequent_words(['a dog', "A dog's bed", 'a cat'], min_count=2, max_size=9)
    )
    assert vocabulary.encode('A big dog.') == [2, UNKNOWN, 3]
    assert vocabulary.decode([2, 3]) == 'a dog'


def test_average_precision_by_hand_and_with_ties():
    targets = np.array([True, False, True, False])
    assert average_precision(np.array([0.9, 0.8, 0.7, 0.1]), targets) == pytest.approx(
        (1 + 2 / 3) / 2
    )
    assert average_precision(np.zeros(4), targets) == 0.5
