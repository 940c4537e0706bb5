"""``histnet-mm infer``: run a model on many images and write the results."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from histnet_mm.apis.inferencers import load_inferencer
from histnet_mm.errors import InputError, plain_failures
from histnet_mm.files import fresh_folder, replacing, unique_stem
from histnet_mm.tasks.inferencer import Inferencer, batches, expand


class ResultWriter:
    """Fill a folder: ``results.json`` in COCO's format, ``masks/`` and ``pictures/``."""

    def __init__(self, inferencer: Inferencer, folder: Path, pictures: bool) -> None:
        self.inferencer, self.folder, self.pictures = inferencer, folder, pictures
        self.coco: dict[str, list] = dict(images=[], annotations=[])
        if inferencer.classes:
            self.coco['categories'] = [dict(id=i, name=n) for i, n in enumerate(inferencer.classes)]
        self._stems: set[str] = set()

    def add(self, path: Path, image: np.ndarray, result: Any) -> None:
        stem, image_id = unique_stem(path.stem, self._stems), len(self.coco['images']) + 1
        entry = dict(id=image_id, file_name=str(path), width=image.shape[1], height=image.shape[0])
        if labels := self.inferencer.label_image(result):
            entry['mask'] = self._save(labels, f'masks/{stem}.png')
        if self.pictures:
            picture = self.inferencer.picture(image, result)
            entry['picture'] = self._save(picture, f'pictures/{stem}.jpg')
        self.coco['images'].append(entry)
        for annotation in self.inferencer.annotations(result):
            number = len(self.coco['annotations']) + 1
            self.coco['annotations'].append(dict(annotation, id=number, image_id=image_id))
        if isinstance(result, str):
            tqdm.write(f'{path}: {result}')

    def _save(self, image: Image.Image, name: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        with plain_failures(self.folder / name):
            image.save(self.folder / name, compress_level=1, quality=90)
        return name

    def close(self) -> None:
        with replacing(self.folder / 'results.json') as partial:
            partial.write_text(json.dumps(self.coco, indent=1))


def infer_files(inferencer: Inferencer, paths: Sequence[Any], folder: Path, pictures: bool) -> None:
    """Write every readable image's result. If any is unreadable, raise once the rest are done."""
    failures = []

    def readable() -> Iterator[tuple[Path, np.ndarray]]:
        for path in tqdm(paths, unit='image', leave=False):
            try:
                yield path, inferencer.read(path)
            except InputError as error:
                failures.append(path)
                tqdm.write(str(error), sys.stderr)

    writer = ResultWriter(inferencer, folder, pictures)
    try:
        for batch in batches(readable()):
            results = inferencer.predict([image for _, image in batch])
            for (path, image), result in zip(batch, results, strict=True):
                writer.add(path, image, result)
    finally:
        writer.close()
    if failures:
        raise InputError(
            f'{len(failures)} of {len(paths)} images could not be read. The others are in {folder}.'
        )


def infer(
    config: str | Path,
    paths: Sequence[str],
    out: str | None = None,
    pictures: bool = True,
    weights: str | Path | None = None,
    device: str | None = None,
    options: dict[str, Any] | None = None,
) -> Path:
    images = expand(paths)
    inferencer = load_inferencer(config, weights, device, options)
    folder = fresh_folder(out, 'work_dirs/infer')
    infer_files(inferencer, images, folder, pictures)
    return folder
