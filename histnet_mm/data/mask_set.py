"""The masks of one data set, whose sources may each have a class list of their own."""

from collections.abc import Sequence

from histnet_mm.data.classes import ClassList, Color
from histnet_mm.data.legend import TWO_CLASSES, UNLABELLED, Legend, Void
from histnet_mm.data.masks import MaskReader
from histnet_mm.data.prepared import VOID
from histnet_mm.data.report import Report
from histnet_mm.data.text import name_key


class MaskSet:
    """Classes of the same name get the same label, whichever list they come from."""

    def __init__(self, void: Sequence[Void] = ()) -> None:
        self.void = void
        self.names: list[str] = []
        self._readers: dict[tuple, MaskReader] = {}
        self._listed: set[str] = set()

    def reader(self, classes: ClassList | None) -> MaskReader:
        """Without a list, only masks of two values can be read."""
        classes = classes or TWO_CLASSES
        if not (reader := self._readers.get(classes.entries)):
            reader = MaskReader(Legend(classes, self.void, self.names))
            self._readers[classes.entries] = reader
            self._listed |= {name_key(entry.name) for entry in classes.entries}
        return reader

    def palette(self) -> list[Color] | None:
        colors: dict[int, Color] = {}
        for reader in self._readers.values():
            for color, label in reader.legend.colors.items():
                colors.setdefault(label, color)
        colors.pop(VOID, None)
        return (
            [color for _, color in sorted(colors.items())]
            if len(colors) == len(self.names)
            else None
        )

    def check(self, report: Report) -> None:
        """Call this when all masks have been read."""
        for reader in self._readers.values():
            reader.check_whole_set(report)
        for name in self.void:
            if isinstance(name, str) and name_key(name) not in self._listed:
                report.obstacles.append(
                    f'--void {name} is no value, no colour (#9B9B9B or 155,155,155) and no class '
                    'of the masks.'
                )
        if (
            TWO_CLASSES.entries in self._readers
            and not self._readers[TWO_CLASSES.entries].legend.source
        ):
            report.warn('the masks have no class list; name their two classes with --classes FILE')
        for name in self.names:
            if name_key(name) in UNLABELLED:
                report.warn(
                    f'{name!r} is learnt and scored as a class; if it marks unlabelled pixels, '
                    f'pass --void {name}'
                )
