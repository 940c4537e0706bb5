"""``histnet-mm infer``: run a model on many images and write the results."""

import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from tqdm import tqdm

from histnet_mm.apis.inferencers import as_rgb, batches, expand, load_inferencer
from histnet_mm.errors import InputError
from histnet_mm.files import fresh_folder, replacing, unique_stem
from histnet_mm.visualization import overlays


class ResultWriter:
    """Fill a folder: ``results.json`` in COCO's format, ``masks/`` and ``pictures/``."""

    def __init__(self, inferencer: Any, folder: Path, pictures: bool) -> None:
        self.inferencer, self.folder, self.pictures = inferencer, folder, pictures
        self.coco: dict[str, list] = dict(images=[], annotations=[])
        if inferencer.task != 'caption':
            self.coco['categories'] = [dict(id=i, name=n) for i, n in enumerate(inferencer.classes)]
        self._stems: set[str] = set()

    def add(self, path: Path, image: np.ndarray, result: Any) -> None:
        stem, image_id = unique_stem(path.stem, self._stems), len(self.coco['images']) + 1
        entry = dict(id=image_id, file_name=str(path), width=image.shape[1], height=image.shape[0])
        annotations: list[dict] = []
        if self.inferencer.task == 'seg':
            mask = Image.fromarray(result)
            if result.dtype == np.uint8:
                mask.putpalette(np.array(self.inferencer.palette, np.uint8).tobytes())
            entry['mask'] = self._save(mask, f'masks/{stem}.png')
        elif self.inferencer.task == 'det':
            for (x, y, right, bottom), score, label in zip(
                *(v.tolist() for v in result), strict=True
            ):
                bbox = [round(value, 2) for value in (x, y, right - x, bottom - y)]
                annotations.append(dict(category_id=label, bbox=bbox, score=round(score, 4)))
        else:
            annotations.append(dict(caption=result))
            tqdm.write(f'{path}: {result}')
        if self.pictures:
            entry['picture'] = self._save(self._picture(image, result), f'pictures/{stem}.jpg')
        self.coco['images'].append(entry)
        for annotation in annotations:
            number = len(self.coco['annotations']) + 1
            self.coco['annotations'].append(dict(annotation, id=number, image_id=image_id))

    def _picture(self, image: np.ndarray, result: Any) -> Image.Image:
        if self.inferencer.task == 'caption':
            return overlays.draw_caption(image, result)
        draw: Any = overlays.draw_mask if self.inferencer.task == 'seg' else overlays.draw_boxes
        return draw(image, result, self.inferencer.classes, self.inferencer.palette)

    def _save(self, image: Image.Image, name: str) -> str:
        (self.folder / name).parent.mkdir(exist_ok=True)
        image.save(self.folder / name, compress_level=1, quality=90)
        return name

    def close(self) -> None:
        with replacing(self.folder / 'results.json') as partial:
            partial.write_text(json.dumps(self.coco, indent=1))


def infer_files(inferencer: Any, paths: Sequence[Any], folder: Path, pictures: bool) -> None:
    """Write every readable image's result. If any is unreadable, raise once the rest are done."""
    failures = []

    def readable() -> Iterator[tuple[Path, np.ndarray]]:
        for path in tqdm(paths, unit='image', leave=False):
            try:
                yield path, as_rgb(path)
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
    config: str,
    paths: Sequence[str],
    out: str | None = None,
    pictures: bool = True,
    **model: Any,
) -> Path:
    images = expand(paths)
    inferencer = load_inferencer(config, **model)
    folder = fresh_folder(out, 'work_dirs/infer')
    infer_files(inferencer, images, folder, pictures)
    return folder
