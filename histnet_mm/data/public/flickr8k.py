"""Flickr8k."""

import re
from collections.abc import Sequence
from pathlib import Path

from histnet_mm.data.archives import locate
from histnet_mm.data.formats.captions import captioned
from histnet_mm.data.layout.index import FileIndex
from histnet_mm.data.text import read_lines
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


def prepare_flickr8k(roots: Sequence[Path], writer: Writer) -> None:
    """Use the official lists; ``dev`` becomes ``val``."""
    images = FileIndex.of(locate(roots, 'Flick*8k_Dataset/*.jpg').parent)
    tokens = locate(roots, 'Flickr8k.token.txt')
    rows = []
    for line in read_lines(tokens):
        if not (match := re.fullmatch(r'(\S+)#\d+ (.+)', line)):
            raise InputError(f'{tokens}: {line[:60]!r} is not "IMAGE#N caption".')
        rows.append((match[1], match[2]))
    found = {labels.image: labels for labels in captioned(rows, images, tokens, writer.report)}
    for split, name in dict(train='train', val='dev', test='test').items():
        listing = locate(roots, f'Flickr_8k.{name}Images.txt')
        paths = dict.fromkeys(images.find(line, listing) for line in read_lines(listing))
        if lacking := [path for path in paths if path not in found]:
            raise InputError(f'{lacking[0]} is in {listing} but has no caption. Add or unlist it.')
        writer.store(found[path] for path in paths)
        writer.write(split, 'captions', paths)
