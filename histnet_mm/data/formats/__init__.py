"""One module for each label format. To add a format, add a module that fits ``Format``."""

import importlib
import pkgutil
from collections.abc import Iterator
from typing import NamedTuple, Protocol, cast

from histnet_mm.data.labels import Labels
from histnet_mm.data.layout.survey import Layout
from histnet_mm.data.mask_set import MaskSet
from histnet_mm.data.report import Report


class Context(NamedTuple):
    layout: Layout
    report: Report
    masks: MaskSet


class Format(Protocol):
    TITLE: str
    EVERY_IMAGE: bool
    """Whether an image that lacks a label file, among others that have one, is a fault."""

    def read(self, context: Context) -> Iterator[Labels]:
        """Yield whatever the layout holds in this format. Faults go to the report."""


def all_formats() -> dict[str, Format]:
    """Return the formats by the names that ``--format`` takes."""
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return {name: cast(Format, importlib.import_module(f'{__name__}.{name}')) for name in names}
