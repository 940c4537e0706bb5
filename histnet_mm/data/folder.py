"""A user's own folder: ``images/``, and beside it masks, boxes or captions."""

from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path

from tqdm import tqdm

from histnet_mm.data.boxes import BoxedImage, object_names, write_instances
from histnet_mm.data.captions import match_images, read_caption_table, write_captions
from histnet_mm.data.classes import Color, read_classes
from histnet_mm.data.coco import read_captions, read_instances
from histnet_mm.data.images import FileIndex, visible_files
from histnet_mm.data.masks import MaskReader
from histnet_mm.data.splits import hold_out
from histnet_mm.data.text import name_key, read_lines
from histnet_mm.data.voc import read_voc_xml
from histnet_mm.data.writer import Writer
from histnet_mm.errors import InputError


class Folder:
    """Prepare whichever annotations the folder holds. Its entries may be named in any case."""

    def __init__(self, roots: Sequence[Path], writer: Writer, void: int | Color | None) -> None:
        candidates = [folder for root in roots for folder in (root, *sorted(root.glob('[!._]*/')))]
        found = [c for c in candidates if any(p.name.lower() == 'images' for p in c.glob('*'))]
        if not found:
            raise InputError(f'{roots[-1]} has no folder called images.')
        if others := [folder for folder in found[1:] if folder.name.lower() != 'images']:
            raise InputError(
                f'{found[0]} and {others[0]} both hold a folder called images. Put all images in '
                'one, and name the splits in train.txt, val.txt and test.txt.'
            )
        self.root, self.writer, self.void = found[0], writer, void
        self.entries = {path.name.lower(): path for path in self.root.iterdir()}
        self.images = FileIndex(self.entries['images'])

    def prepare(self) -> None:
        if 'masks' in self.entries:
            self._write_masks()
        if 'instances.json' in self.entries or 'annotations' in self.entries:
            self._write_boxes()
        for name in sorted({'captions.csv', 'captions.tsv', 'captions.json'} & set(self.entries))[
            :1
        ]:
            self._write_captions(self.entries[name])
        if not self.writer.counts:
            raise InputError(
                f'{self.root} needs masks/, annotations/ (VOC XML), instances.json (COCO) or '
                'captions.csv beside images/.'
            )

    def _splits(self, annotated: Iterable[Path]) -> dict[str, list[Path]]:
        """Follow the lists. Without them a seeded tenth is ``val``."""
        splits = {}
        for split in ('train', 'val', 'test'):
            if listing := self.entries.get(f'{split}.txt'):
                names = (line.strip('"') for line in read_lines(listing))
                splits[split] = sorted({self.images.find(name, listing) for name in names})
        for one, other in combinations(splits, 2):
            if one == 'train' and (shared := sorted(set(splits[one]) & set(splits[other]))):
                raise InputError(f'{shared[0]} is in {one}.txt and {other}.txt. Keep it in one.')
        listed = {path for paths in splits.values() for path in paths}
        splits.setdefault('train', sorted(set(annotated) - listed))
        if 'val' not in splits:
            splits['train'], splits['val'] = hold_out(
                splits['train'], len(splits['train']) // 10 or 1
            )
        return splits

    def _partners(self, index: FileIndex) -> tuple[dict[str, list[Path]], dict[Path, Path]]:
        """Return the splits and each image's annotation file. Neither may lack the other."""
        if 'train.txt' not in self.entries:
            for path in index.files:
                self.images.find(index.name(path.with_suffix('.jpg')), path)
        splits = self._splits(self.images.files)
        paths = sorted({path for paths in splits.values() for path in paths})
        partners = {path: index.find(self.images.name(path), path) for path in paths}
        owners: dict[Path, Path] = {}
        for path, partner in partners.items():
            if owners.setdefault(partner, path) != path:
                raise InputError(f'{partner} fits {owners[partner]} and {path}. Rename one.')
        return splits, partners

    def _write_masks(self) -> None:
        classes = read_classes(self.entries.get('classes.txt', self.root / 'classes.txt'))
        reader = MaskReader(classes, self.void)
        splits, masks = self._partners(FileIndex(self.entries['masks']))
        rows = {
            path: self.writer.add_mask(path, reader.read(mask))
            for path, mask in tqdm(masks.items(), 'masks', unit='image', leave=False)
        }
        reader.check_whole_set()
        self.writer.set_classes(*classes)
        for split, paths in splits.items():
            self.writer.write(split, 'masks', [rows[path] for path in paths])

    def _coco_file(self) -> Path | None:
        if 'instances.json' in self.entries:
            return self.entries['instances.json']
        files = visible_files(self.entries['annotations'], ('.json',))
        if len(files) > 1:
            raise InputError(
                f'{files[0].parent} holds several JSON files. Merge them, and name the splits in '
                'train.txt and val.txt; or for COCO itself, use `prepare coco`.'
            )
        return files[0] if files else None

    def _write_boxes(self) -> None:
        boxed: dict[Path, BoxedImage]
        ids = None
        if source := self._coco_file():
            found, categories = read_instances(source, self.images)
            boxed, names, ids = {i.path: i for i in found}, [*categories], [*categories.values()]
            if len(boxed) < len(found):
                raise InputError(f'{source} lists an image twice. Merge its entries.')
            splits = self._splits(boxed)
        else:
            splits, files = self._partners(FileIndex(self.entries['annotations'], ('.xml',)))
            boxed = {path: read_voc_xml(xml, path) for path, xml in files.items()}
            names = object_names(boxed.values())
            if 'classes.txt' in self.entries:
                listed = read_classes(self.entries['classes.txt']).names
                names = [name for name in listed if name_key(name).strip('_') != 'background']
        for split, paths in splits.items():
            if unknown := [path for path in paths if path not in boxed]:
                raise InputError(f'{unknown[0]} is in {split}.txt but not in {source}.')
            write_instances(self.writer, split, [boxed[path] for path in paths], names, ids)

    def _write_captions(self, source: Path) -> None:
        if source.suffix.lower() == '.json':
            captions, _ = read_captions(source, self.images)
        else:
            captions = match_images(read_caption_table(source), self.images, source)
        for split, paths in self._splits(captions).items():
            write_captions(self.writer, split, paths, captions)
