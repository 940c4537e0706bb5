"""What the words in folder and file names say."""

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from histnet_mm.data.text import name_key, tidy

SPLIT_WORDS = {
    **dict.fromkeys(['train', 'training'], 'train'),
    **dict.fromkeys(['val', 'valid', 'validation', 'validate', 'dev'], 'val'),
    **dict.fromkeys(['test', 'testing'], 'test'),
    'trainval': 'trainval',
}
IMAGE_WORDS = {*'image images img imgs jpeg jpg photo photos frames rgb raw sat original'.split()}
MASK_WORDS = {*'mask masks label labels annot annots annotation annotations gt truth'.split()}
MASK_WORDS |= {*'ann anns anno groundtruth trimap trimaps lbl'.split()}
VAGUE_MASK_WORDS = {*'seg segs segmentation segmentations semantic labeled labelled'.split()}
VAGUE_MASK_WORDS |= {*'annotated target targets manual'.split()}
OTHER_PICTURE_WORDS = {*'object instance instances visualization viz vis overlay preview'.split()}
FILLERS = {*'set sets data dataset split list obj dir png class ground'.split()}
ROLE_WORDS = IMAGE_WORDS | MASK_WORDS | VAGUE_MASK_WORDS | FILLERS
STEM_MARKS = ROLE_WORDS | OTHER_PICTURE_WORDS | {*'l p m lab fine ids train color'.split()}
"""Words that masks add to their images' names, as in ``a_L`` or ``a_gtFine_labelIds``."""
_FUSED = re.compile(f'({"|".join(SPLIT_WORDS)}|segmentation|jpeg)({"|".join(ROLE_WORDS)}|object)')


_ANNOT = re.compile('(.+)(annot)')  # CamVid's layout, whatever the split is called


class Role(IntEnum):
    """What a name says of the pictures under it, in the order in which they are likely images."""

    IMAGE = 0
    UNSAID = 1
    PERHAPS_MASK = 2
    MASK = 3
    OTHER = 4
    """Instance masks and previews, which exports put beside the class masks."""


class Name(NamedTuple):
    split: str | None
    role: Role
    rest: str
    """The words that give neither, such as a scene's name."""

    @property
    def is_plain_split(self) -> bool:
        """Whether it is ``val`` or ``valid_images2017``, as against ``test tubes``."""
        return bool(self.split) and not re.search(r'[^\d ]', self.rest)


def shared_start(*sequences: Sequence) -> int:
    """Count the items, such as a path's folders, with which all the sequences begin."""
    columns = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda column: len(set(column)) == 1, columns))


def words(name: str) -> list[str]:
    """Split ``JPEGImages``, ``train_labels``, ``trainannot`` or ``val2017`` into two words."""
    spaced = re.sub(r'(?<=[a-z])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})', ' ', tidy(name))
    found: list[str] = []
    for word in re.findall(r'\d+|[^\d\s_.,()-]+', spaced.casefold()):
        found += (
            match.groups()
            if (match := _FUSED.fullmatch(word) or _ANNOT.fullmatch(word))
            else [word]
        )
    return found


@lru_cache(maxsize=4096)
def read_name(name: str) -> Name:
    found = words(name)
    splits = {SPLIT_WORDS[word] for word in found if word in SPLIT_WORDS}
    splits = {'trainval'} if splits == {'train', 'val'} else splits
    role = Role.UNSAID
    if MASK_WORDS.intersection(found):
        role = Role.MASK
    elif IMAGE_WORDS.intersection(found):
        role = Role.IMAGE
    elif VAGUE_MASK_WORDS.intersection(found):
        role = Role.PERHAPS_MASK
    if role > Role.UNSAID and OTHER_PICTURE_WORDS.intersection(found):
        role = Role.OTHER
    rest = ' '.join(word for word in found if word not in ROLE_WORDS and word not in SPLIT_WORDS)
    return Name(splits.pop() if len(splits) == 1 else None, role, rest)


def role_in_stem(stem: str) -> Role:
    """Only words at its end count, or else at its start: ``object_7_mask`` is a mask."""
    found = words(stem)
    marks = [*takewhile(STEM_MARKS.__contains__, reversed(found))]
    return read_name(' '.join(marks or takewhile(STEM_MARKS.__contains__, found))).role


def bare_stem(stem: str) -> str:
    """Return what ``image_07`` shares with ``mask_07``, and ``a_leftImg8bit`` with ``a_gtFine``."""
    found = words(re.sub('(?i)leftimg8bit|gtfine|labelids|instanceids', ' ', stem))
    return ''.join(f' {w}' if w.isdecimal() else w for w in found if w not in STEM_MARKS)


def without_last_mark(stem: str) -> str:
    start, _, last = re.sub(r'[-. ](?=[^-._ ]+$)', '_', name_key(stem)).rpartition('_')
    return start if last in STEM_MARKS else ''
