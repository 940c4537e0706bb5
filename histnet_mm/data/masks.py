"""Read label masks however they were saved, or say why one cannot be trusted."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from histnet_mm.data.classes import Classes, Color
from histnet_mm.data.images import open_picture
from histnet_mm.data.prepared import VOID
from histnet_mm.errors import InputError


class MaskReader:
    """Turn one data set's masks into labels 0..K-1, with 255 for void.

    Args:
        void: The value or colour of unlabelled pixels. The classes take the other values in
            order, so with ``void=0`` they are 1..K. By default it is 255, except that with two
            classes 255 is the foreground.
    """

    def __init__(self, classes: Classes, void: int | Color | None = None) -> None:
        count = len(classes.names)
        if not 2 <= count <= VOID:
            raise InputError(
                f'Masks need 2 to {VOID} classes, the background included; got {count}.'
            )
        self.classes, self.void = classes, void
        self.void_value = void if isinstance(void, int) else VOID
        values = [value for value in range(count + 1) if value != self.void_value][:count]
        self.labels = {value: label for label, value in enumerate(values)}
        self.white_is_foreground = count == 2 and not isinstance(void, int)
        self.labels[self.void_value] = 1 if self.white_is_foreground else VOID
        self.first_seen: dict[int, Path] = {}
        self.index_colors: dict[int, tuple[tuple, Path]] = {}

    def read(self, path: Path) -> np.ndarray:
        picture = open_picture(path)
        if picture.format in ('JPEG', 'MPO'):
            raise InputError(f'{path} is a JPEG, which blurs labels. Export masks as PNG.')
        if isinstance(picture.content, np.ndarray):
            return self.from_values(picture.pixels(), path)
        image = ImageOps.exif_transpose(picture.content)
        if image.mode not in ('P', 'RGB', 'RGBA', 'LA'):
            return self.from_values(np.asarray(image), path)
        if image.mode[-1] == 'A' and np.asarray(image)[..., -1].min() < 255:
            raise InputError(f'{path} has transparent pixels. Paint them in a class or as void.')
        return self._from_colors(image, path)

    def _from_colors(self, image: Image.Image, path: Path) -> np.ndarray:
        rgb = np.asarray(image.convert('RGB')).astype(np.int32)
        codes, places = np.unique(rgb @ [1 << 16, 1 << 8, 1], return_inverse=True)
        colors = [tuple(int(code).to_bytes(3)) for code in codes]
        known: dict = {color: label for label, color in enumerate(self.classes.colors or ())}
        known[self.void] = VOID
        unknown = [color for color in colors if color not in known]
        if not unknown:
            return np.array([known[color] for color in colors])[places].reshape(rgb.shape[:2])
        # PNG optimisers turn a grey mask into a palette of greys, in an order of their own.
        palette = np.reshape(image.getpalette() or colors, (-1, 3))
        if (palette == palette[:, :1]).all() and all(color[0] in self.labels for color in colors):
            return self.from_values(rgb[..., 0], path)
        if image.mode == 'P' and self._keeps_the_palette(np.asarray(image), rgb, path):
            return self.from_values(np.asarray(image), path)
        raise InputError(
            f'{path} has the colour {unknown[0]}, which is no class. List each class with its '
            'colour, as "road 128 64 128"; pass --void R,G,B for unlabelled pixels; and export '
            'masks without anti-aliasing.'
        )

    def _keeps_the_palette(self, indices: np.ndarray, rgb: np.ndarray, path: Path) -> bool:
        """Indices are labels only if each has one colour throughout; an editor may reorder them."""
        for index, place in zip(*np.unique(indices, return_index=True), strict=True):
            color, label = tuple(rgb.reshape(-1, 3)[place]), self.labels.get(index, VOID)
            if self.classes.colors and label != VOID and color != self.classes.colors[label]:
                return False
            first_color, first_path = self.index_colors.setdefault(index, (color, path))
            if color != first_color:
                raise InputError(
                    f'{first_path} and {path} give the palette index {index} different colours. '
                    'List each class with its colour, as "road 128 64 128".'
                )
        return True

    def from_values(self, values: np.ndarray, path: Path) -> np.ndarray:
        """Check and translate an (H, W) array of any numeric type."""
        present = np.unique(values)
        if strays := [value for value in present.tolist() if value not in self.labels]:
            *classes, _ = self.labels
            raise InputError(
                f'{path} has the values {strays[:5]}, but the classes are {min(classes)} to '
                f'{max(classes)}. Add the missing classes, or pass --void for unlabelled pixels. '
                'If a colour mask was saved as grey, export it again.'
            )
        for value in present.tolist():
            self.first_seen.setdefault(value, path)
        labels = np.array([self.labels[value] for value in present.tolist()], np.uint8)
        return labels[np.searchsorted(present, values)]

    def check_whole_set(self) -> None:
        """Refuse the misreadings that no single mask shows."""
        seen, count = self.first_seen, len(self.classes.names)
        if self.white_is_foreground and 1 in seen and VOID in seen:
            raise InputError(
                f'{seen[1]} has the value 1 and {seen[VOID]} has 255. If 255 is unlabelled, pass '
                '--void 255; if both are foreground, save all masks one way.'
            )
        if seen and 0 <= self.void_value < count and count not in seen:
            raise InputError(
                f'With --void {self.void_value}, {self.classes.names[-1]!r} is the value {count}, '
                'which no mask has. If the class list names the void value, remove that line.'
            )
