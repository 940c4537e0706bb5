"""Read label masks however they were saved, or say why one cannot be trusted."""

import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from histnet_mm.data.classes import Color, hex_color
from histnet_mm.data.faults import Fault
from histnet_mm.data.images import open_picture
from histnet_mm.data.legend import Legend, class_file_for
from histnet_mm.data.mask_pixels import MOST_COLORS, Indexed, indexed, looked_up, value_counts
from histnet_mm.data.prepared import VOID
from histnet_mm.data.report import Report, some


class MaskReader:
    """Turn the masks that share a legend into labels 0..K-1, with 255 for void. Thread-safe."""

    def __init__(self, legend: Legend) -> None:
        self.legend = legend
        self._lock = threading.Lock()
        self._census: Counter[Any] = Counter()
        """The pixels of each colour or value, in all masks."""
        self._first_with: dict[Any, Path] = {}
        """The first mask with each value, and with each (palette index, colour)."""
        self._strays: set[str] = set()
        """The message of each mask that does not fit the legend."""
        self._passed = 0

    def read(self, path: Path) -> np.ndarray:
        picture = open_picture(path)
        image = picture.content
        if picture.format in ('JPEG', 'MPO'):
            detail = f'{path} is a JPEG, which blurs labels'
            raise Fault('JPEG masks', detail, 'Export masks as PNG.')
        if isinstance(image, np.ndarray) or image.mode in ('1', 'L'):
            return self.from_values(picture.pixels(mode='L'), path)
        if image.mode[-1] == 'A' and image.getchannel('A').getextrema()[0] != 255:
            detail = f'{path} has transparent pixels'
            raise Fault('Transparent masks', detail, 'Paint those pixels in a class or as void.')
        return self._from_colors(indexed(picture, path), image.mode == 'P', path)

    def _from_colors(self, mask: Indexed, has_palette: bool, path: Path) -> np.ndarray:
        indices, palette, counts = mask
        legend, colors = self.legend, {index: palette[index] for index in counts}
        is_grey = all(len(set(color)) == 1 for color in palette.values())
        labels = {index: legend.colors.get(color) for index, color in colors.items()}
        values: dict[int, Any] = {}
        # PNG optimisers turn a grey mask into a palette of greys, in an order of their own.
        if (
            None in labels.values()
            and is_grey
            and self._are_values([c[0] for c in colors.values()])
        ):
            values = {index: color[0] for index, color in colors.items()}
        elif None in labels.values() and has_palette and self._keeps_the_palette(labels):
            values = {index: index for index in colors if labels[index] != VOID}
            self._saw([(index, colors[index]) for index in values], path)
        labels |= {index: legend.values.get(value) for index, value in values.items()}
        self._saw([*values.values()], path)
        census: Counter[Color] = Counter()
        for index, count in counts.items():
            census[colors[index]] += count
        strays = {colors[index] for index, label in labels.items() if label is None}
        self._count(census, passed=not strays)
        if strays:
            listed = [f'{hex_color(c)} ({n:,} px)' for c, n in census.most_common() if c in strays]
            raise self._stray(
                'Colours that are no class',
                f'{path} has the colours{some(listed, 5)}',
                'List each class with its colour, pass --void for unlabelled pixels, and export '
                'masks without anti-aliasing.',
            )
        return looked_up(indices, labels)

    def _are_values(self, greys: list[int]) -> bool:
        return all(grey in self.legend.values for grey in greys)

    def _keeps_the_palette(self, labels: Mapping[int, int | None]) -> bool:
        """Indices are labels unless listed colours say otherwise; an editor may reorder them."""
        expected = {index: self.legend.values.get(index) for index in labels}
        return not self.legend.has_colors or all(
            label is not None and (label == labels[index] or (label, labels[index]) == (VOID, None))
            for index, label in expected.items()
        )

    def from_values(self, values: np.ndarray, path: Path) -> np.ndarray:
        """Check and translate an (H, W) array of any numeric type."""
        if values.ndim == 3 and (values == values[..., :1]).all():
            values = values[..., 0]
        if values.ndim != 2:
            detail = f'{path} has colours of over 8 bits'
            raise Fault('Deep colour masks', detail, 'Export masks as 8-bit PNG.')
        counts = value_counts(values)
        table = self.legend.values
        if self.legend.has_colors and all(len(set(color)) == 1 for color in self.legend.colors):
            table = {color[0]: label for color, label in self.legend.colors.items()}
            table = table if table.keys() >= counts.keys() else self.legend.values
        strays = [value for value in counts if value not in table]
        self._count(counts if len(counts) <= MOST_COLORS else {}, passed=not strays)
        if strays:
            raise self._stray(
                'Mask values that are no class',
                f'{path} has the values {strays[:5]}' + (' and more' if len(strays) > 5 else ''),
                'Add the missing classes, or pass --void for unlabelled pixels. If a colour mask '
                'was saved as grey, export it again.',
            )
        self._saw([*counts], path)
        return looked_up(values, {value: table[value] for value in counts})

    def _stray(self, cause: str, detail: str, remedy: str) -> Fault:
        fault = Fault(cause, detail, remedy)
        self._strays.add(str(fault))
        return fault

    def _saw(self, keys: Sequence[Any], path: Path) -> None:
        with self._lock:
            for key in keys:
                self._first_with[key] = min(path, self._first_with.get(key, path))

    def _count(self, pixels: Mapping[Any, int], passed: bool) -> None:
        with self._lock:
            self._passed += passed
            if len(self._census) <= 16 * MOST_COLORS:
                self._census.update(pixels)

    def check_whole_set(self, report: Report) -> None:
        """Refuse the misreadings that no single mask shows."""
        legend, seen, strays = self.legend, self._first_with, self._strays
        if strays and not (legend.source and self._passed):
            report.retract(lambda fault, _: str(fault) in strays)
            cause = 'The masks have no class list.'
            if legend.source:
                cause = f'No mask fits {legend.source}. For one, {min(strays)}'
            report.obstacles.append(f'{cause}\n\n{class_file_for(self._census)}')
            return
        if strays and not report.skip_bad:
            report.obstacles.append(class_file_for(self._census))
        if legend.foreground in seen and VOID in seen:
            report.obstacles.append(
                f'{seen[legend.foreground]} has the value {legend.foreground} and {seen[VOID]} has '
                '255. If 255 is unlabelled, pass --void 255; if both are foreground, save all '
                'masks one way.'
            )
        if seen and legend.last_if_shifted and legend.last_if_shifted[0] not in seen:
            value, name = legend.last_if_shifted
            report.obstacles.append(
                f'With this --void, {name!r} is the value {value}, which no mask has. If the class '
                'list names the void value, remove that line or pass that name to --void.'
            )
        owners: dict[int, Path] = {}
        for path, (index, _) in sorted((p, key) for key, p in seen.items() if type(key) is tuple):
            if owners.setdefault(index, path) != path:
                report.obstacles.append(
                    f'{owners[index]} and {path} give the palette index {index} different colours, '
                    f'so the class list needs colours. {class_file_for(self._census)}'
                )
                break
