"""What ``prepare`` has to tell: problems, warnings, and the files that it did not use."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from histnet_mm.data.faults import Fault
from histnet_mm.data.text import counted
from histnet_mm.errors import InputError


def some(items: Sequence[object], most: int | None = 3) -> str:
    """Name the first few items, or with ``most=None`` all of them, one to a line."""
    if most is None:
        return ''.join(f'\n    {item}' for item in items)
    more = f' and {len(items) - most:,} more' if len(items) > most else ''
    return ' ' + ', '.join(map(str, items[:most])) + more


class Report:
    """Gather everything, so that one run shows all that must be put right.

    Args:
        skip_bad: Let faults pass. Whoever meets one leaves its file or box out.
    """

    def __init__(self, skip_bad: bool = False) -> None:
        self.skip_bad = skip_bad
        self.faults: list[tuple[Fault, Path | None]] = []
        """Each with the image that it concerns, if that is known."""
        self.obstacles: list[str] = []
        """Problems of the whole set, which no skipping cures."""
        self.found: list[str] = []
        self.warnings: dict[str, list[object]] = {}
        self.unused: dict[Path, str] = {}

    @contextmanager
    def catching(self, image: Path | None = None) -> Iterator[None]:
        """Record a fault and go on after the block."""
        try:
            yield
        except Fault as fault:
            self.add(fault, image)

    def add(self, fault: Fault, image: Path | None = None) -> None:
        # A copy, because a caught fault's traceback keeps decoded images alive.
        self.faults.append((Fault(fault.cause, fault.detail, fault.remedy), image))

    def retract(self, is_moot: Callable[[Fault, Path | None], bool]) -> None:
        self.faults = [entry for entry in self.faults if not is_moot(*entry)]

    def warn(self, warning: str, items: Iterable[object] = ()) -> None:
        self.warnings.setdefault(warning, []).extend(items)

    def check(self, strict: bool = False) -> None:
        """Raise one error for all problems. ``strict`` raises for faults despite ``skip_bad``."""
        blocks = self._fault_blocks() if strict or not self.skip_bad else []
        way_out = (
            [] if strict or self.obstacles else ['Or pass --skip-bad to leave out what is bad.']
        )
        if len(blocks) == len(self.faults) == 1:
            blocks = [' '.join([str(self.faults[0][0]), *way_out])]
        elif blocks:
            blocks = [f'Found {len(self.faults):,} problems, and wrote nothing.', *blocks, *way_out]
        if blocks or self.obstacles:
            raise InputError('\n\n'.join(blocks + self.obstacles))

    def _fault_blocks(self, most: int | None = None) -> list[str]:
        details = defaultdict(list)
        for fault, _ in self.faults:
            details[fault.cause, fault.remedy].append(fault.detail)
        blocks = []
        for (cause, remedy), lines in sorted(details.items()):
            shown = ''.join(f'\n  {line}' for line in sorted(lines)[:most])
            more = f'\n  and {len(lines) - most:,} more' if most and len(lines) > most else ''
            blocks.append(f'{cause} ({len(lines):,}). {remedy}{shown}{more}')
        return blocks

    def remarks(self, most: int | None = None) -> list[str]:
        """Say what was left out and what looks doubtful, with at most ``most`` examples each."""
        lines = [f'Left out: {block}' for block in self._fault_blocks(most)]
        files = defaultdict(list)
        for path, reason in sorted(self.unused.items()):
            files[reason].append(path)
        for reason, paths in files.items():
            lines.append(f'Not used: {counted(len(paths), "file")} ({reason}):{some(paths, most)}')
        for warning, items in self.warnings.items():
            examples = some(sorted(map(str, items)), most and 7 * most)
            lines.append(f'Warning: {warning}:{examples}' if items else f'Warning: {warning}.')
        return lines
