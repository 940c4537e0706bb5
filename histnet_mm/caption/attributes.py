"""Mine MA-Net's attributes from captions: the most frequent nouns, verbs and adjectives."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import version
from typing import Any

from tqdm import tqdm

from histnet_mm.caption.tokenizer import tokenize
from histnet_mm.files import replacing
from histnet_mm.paths import cache_root

GROUPS = ('NN', 'VV', 'AJ')  # entities, actions and attributes, as prefixes of CLAWS5 tags
Atom = tuple[str, str]


@cache
def _tagger() -> Any:
    from HanTa.HanoverTagger import HanoverTagger

    tagger = HanoverTagger('morphmodel_en.pgz')
    tagger.analyze = cache(tagger.analyze)  # lemmatising is slow, and words recur
    return tagger


def _atoms(caption: str) -> list[Atom]:
    words = tokenize(caption)
    tagged = _tagger().tag_sent(words, casesensitive=False) if words else ()
    return [
        (tag[:2], lemma.lower())
        for _, lemma, tag in tagged
        if tag[:2] in GROUPS and lemma.isalpha()
    ]


def image_atoms(captions: Sequence[Sequence[str]]) -> list[list[Atom]]:
    """Return each image's (group, lemma) pairs over all its captions. The result is cached."""
    tokens = [[tokenize(caption) for caption in image] for image in captions]
    key = hashlib.sha256(json.dumps([version('HanTa'), tokens]).encode()).hexdigest()
    path = cache_root() / 'atoms' / f'{key}.json'
    if not path.exists():
        images = tqdm(captions, 'tagging captions', unit='image', leave=False)
        atoms = [[atom for caption in image for atom in _atoms(caption)] for image in images]
        with replacing(path) as partial:
            partial.write_text(json.dumps(atoms))
    return [[(group, lemma) for group, lemma in image] for image in json.loads(path.read_bytes())]


def top_attributes(atoms: Iterable[Iterable[Atom]], per_group: int) -> list[str]:
    """Take each group's most frequent lemmas. A word goes to the group that uses it most."""
    counts = Counter(atom for image in atoms for atom in image)
    chosen: dict[str, list[str]] = {group: [] for group in GROUPS}
    taken = set()
    for group, lemma in sorted(counts, key=lambda atom: (-counts[atom], atom)):
        if lemma not in taken and len(chosen[group]) < per_group:
            chosen[group].append(lemma)
            taken.add(lemma)
    return [lemma for lemmas in chosen.values() for lemma in lemmas]
