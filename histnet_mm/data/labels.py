"""What every reader returns: the labels of one image, as one file gives them."""

import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from histnet_mm.data.faults import Fault
from histnet_mm.data.text import quoted, tidy

Kind = Literal['masks', 'instances', 'captions']
KINDS: tuple[Kind, ...] = 'masks', 'instances', 'captions'
Corners = tuple[float, float, float, float]
Polygons = list[list[float]]


@dataclass(slots=True)
class Shape:
    """One object. It has corners, an outline or both."""

    name: str
    corners: Corners | None = None
    """Left, top, right and bottom edges, with the image's corner at (0, 0)."""
    outline: Polygons | dict[str, Any] | None = None
    """As in COCO: polygons of x, y, x, y and so on, or a run-length encoded mask."""
    ignore: bool = False
    """VOC's difficult objects and COCO's crowds count neither as hits nor as misses."""
    area: float = 0
    solid: bool = False
    """Whether a bare box was drawn as a region, so that it may be painted into a mask."""
    spelled: Any = field(default=None, compare=False)
    """The numbers as the file has them, for messages."""

    @property
    def is_point(self) -> bool:
        return self.corners is not None and self.corners[:2] == self.corners[2:]


@dataclass(slots=True)
class Labels:
    """An image's mask, shapes or captions: one of the three."""

    image: Path
    source: Path
    mask: Callable[[], np.ndarray] | None = None
    """Reads (H, W) labels when it is called, so that no more than a few are ever in memory."""
    shapes: list[Shape] | None = None
    captions: list[str] | None = None
    size: tuple[int, int] | None = None
    """The (width, height) that the source states."""
    relative: bool = False
    """Whether the shapes are in fractions of the width and height."""
    classes: Collection[str] = ()
    """The shapes' classes, in order, where the source or a class list gives them."""
    class_ids: Sequence[int] = ()
    id: int | None = None
    split: str | None = None
    """The split that the source's name or folder gives."""

    @property
    def kind(self) -> Kind:
        return 'masks' if self.mask else 'captions' if self.shapes is None else 'instances'


STRAY_CLICKS = 'boxes with neither width nor height are stray clicks, and are left out'
"""Labelling tools export these. In VOC's XML alone, such a box could also mean one pixel."""


def class_name(value: Any, source: object) -> str:
    if not isinstance(value, str | int) or not (name := tidy(str(value))):
        detail = f"{source}: an object's class is {quoted(value)}"
        raise Fault('Objects without a class', detail, 'Name or remove such objects.')
    return sys.intern(name)
