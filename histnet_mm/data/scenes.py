"""The paper's Fig. 1 as a data set: white shapes in fog, which only distant scenery can name.

Boats and birds are drawn by the same code in the same rows. A boat's image has sea and islands
along the bottom; a bird's has sky and clouds along the top.
"""

from pathlib import Path

import numpy as np
from PIL import Image

from histnet_mm.data.labels import KINDS, Labels, Shape
from histnet_mm.data.writer import writing

SIZE = 96
PALETTE = dict(
    fog=(170, 170, 170),
    sea=(30, 90, 160),
    sky=(140, 200, 250),
    boat=(230, 80, 40),
    bird=(250, 210, 40),
)
OBJECTS = ('boat', 'bird', 'island', 'cloud')


def draw_scene(
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray, list[Shape], list[str]]:
    """Return an RGB image, its labels, its boxes and its captions."""
    rows, columns = np.mgrid[:SIZE, :SIZE] + 0.5
    at_sea = random.random() < 0.5
    place, thing, clue = ('sea', 'boat', 'island') if at_sea else ('sky', 'bird', 'cloud')
    edge = random.uniform(15, 19) + 1.5 * np.sin(columns / 7 + random.uniform(0, 7))
    scenery = (SIZE - rows if at_sea else rows) < edge
    labels = np.where(scenery, [*PALETTE].index(place), 0)
    image = np.where(scenery[..., None], PALETTE[place], random.uniform(120, 150))
    boxes = []

    def blob(name: str, x: float, y: float, color: tuple[int, int, int]) -> np.ndarray:
        wide, high = random.uniform(7, 10), random.uniform(4, 6)
        inside = ((columns - x) / wide) ** 2 + ((rows - y) / high) ** 2 < 1
        image[inside] = color
        boxes.append(Shape(name, (x - wide, y - high, x + wide, y + high)))
        return inside

    def places() -> np.ndarray:
        return random.permutation([18, 48, 78])[: random.integers(1, 4)] + random.uniform(-4, 4)

    for x in places():
        blob(clue, x, SIZE - 8 if at_sea else 7, (60, 140, 70) if at_sea else (250, 225, 235))
    for x in (things := places()):
        labels[blob(thing, x, random.uniform(44, 52), (245, 245, 245))] = [*PALETTE].index(thing)
    subject = (f'a {thing}', f'two {thing}s', f'three {thing}s')[len(things) - 1]
    action = 'sailing on the dark sea' if at_sea else 'flying under the blue sky'
    captions = [f'{subject} {action}', f'{subject} {action} in grey fog']
    noisy = image + random.normal(0, 6, image.shape)
    return noisy.clip(0, 255).astype(np.uint8), labels, boxes, captions


def write_scenes(target: Path, train: int = 256, held_out: int = 48, seed: int = 0) -> None:
    """Write a prepared data set with masks, boxes and captions."""
    random = np.random.default_rng(seed)
    with writing(target) as writer:
        writer.scratch.mkdir()
        writer.set_classes([*PALETTE], [*PALETTE.values()])
        writer.set_objects(OBJECTS)
        for split, count in dict(train=train, val=held_out, test=held_out).items():
            paths, found = [writer.scratch / f'{split}{index:03}.png' for index in range(count)], []
            for path in paths:
                image, labels, boxes, captions = draw_scene(random)
                Image.fromarray(image).save(path, compress_level=1)
                found.append(Labels(path, path, mask=labels.astype(np.uint8).copy))
                found.append(Labels(path, path, shapes=boxes))
                found.append(Labels(path, path, captions=captions))
            writer.store(found)
            for kind in KINDS:
                writer.write(split, kind, paths)
