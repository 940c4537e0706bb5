"""What ``histnet-mm prepare`` does."""

import logging
import os
import warnings
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from histnet_mm.data.archives import unpack
from histnet_mm.data.folder import FolderOptions, prepare_folder
from histnet_mm.data.images import Frame
from histnet_mm.data.layout.splitting import HoldOut
from histnet_mm.data.layout.words import read_name
from histnet_mm.data.legend import Void, parse_void
from histnet_mm.data.public import PUBLIC
from histnet_mm.data.report import Report
from histnet_mm.data.summary import summarize
from histnet_mm.data.writer import writing
from histnet_mm.errors import InputError
from histnet_mm.paths import data_root

EXAMPLES_SHOWN = 3


def prepare(
    kind: str,
    sources: Sequence[str | Path],
    name: str | None = None,
    void: Void | Iterable[Void] | None = None,
    exif: Frame | None = None,
    *,
    classes: str | Path | None = None,
    skip_bad: bool = False,
    formats: Sequence[str] = (),
    ignore: Sequence[str] = (),
    hold_out: HoldOut | None = None,
    show: Callable[[str], None] | None = None,
) -> tuple[Path, dict[str, int]]:
    """Check and convert archives or folders. Return the data set's folder and its split sizes.

    Args:
        kind: ``'folder'`` or one of ``PUBLIC``.
        name: The folder to make under ``data/`` or ``$HISTNET_DATA``; by default the kind, or a
            user's folder's own name.
        void: The values, colours or class names of unlabelled pixels in a user's masks.
        exif: Which way up rotated photos were labelled, if sizes cannot tell.
        classes: A class list that replaces any in the sources.
        skip_bad: Leave out bad files and boxes, and record them in the set's ``report.txt``.
        formats: Read only these of the label formats.
        ignore: Patterns of files and folders to pass over.
        hold_out: What to hold out for validation, if the sources name no such split.
        show: Gets a short form of the report. Without it, only the warnings are logged.
    """
    options = FolderOptions(
        Path(classes) if classes else None,
        parse_void(void) or (),
        (*formats,),
        (*ignore,),
        hold_out,
    )
    if kind != 'folder' and kind not in PUBLIC:
        raise InputError(f"There is no kind {kind!r}. Choose 'folder' or one of {[*PUBLIC]}.")
    if kind != 'folder' and options != FolderOptions():
        raise InputError(
            '--classes, --void, --format, --ignore and --hold-out are for `prepare folder` alone.'
        )
    paths = [Path(source) for source in sources]
    if len(paths) == 1 and paths[0].suffix.lower() in ('.yaml', '.yml') and paths[0].is_file():
        paths = [paths[0].parent]  # as Ultralytics' users name a data set
    target = data_root() / (name or (_name(paths) if kind == 'folder' else kind))
    report = Report(skip_bad)
    with writing(target, report, exif) as writer, warnings.catch_warnings():
        warnings.filterwarnings('ignore', module='PIL')  # the report names each damaged image

        def readable(text: str) -> str:
            """Name a file by its archive, and not by where that was unpacked."""
            text = text.replace(f'{writer.scratch}{os.sep}', '')
            return text.encode(errors='backslashreplace').decode()

        try:
            roots = unpack(paths, writer.scratch, apart=kind == 'folder')
            if kind == 'folder':
                prepare_folder(roots, writer, options)
            else:
                PUBLIC[kind](roots, writer)
            report.check()
            summarize(writer)
        except InputError as error:
            raise InputError(readable(str(error))) from error
        whole = readable('\n'.join([*report.found, *report.remarks(), '']))
        (writer.root / 'report.txt').write_text(whole, 'utf-8')
    remarks = report.remarks(EXAMPLES_SHOWN)
    if remarks != report.remarks(len(whole)):
        remarks.append(f'{target / "report.txt"} has the whole lists.')
    for line in [*report.found, *remarks] if show else remarks:
        (show or logging.getLogger(__name__).warning)(readable(line))
    return target, {f'{split} {of}': len(images) for (split, of), images in writer.splits.items()}


def _name(sources: Sequence[Path]) -> str:
    """Name a set after its first source, or after what holds ``images/`` and ``masks/``."""
    first = sources[0].resolve()
    stem = first.stem.removesuffix('.tar')
    return first.parent.name or stem if len(sources) > 1 and not read_name(stem).rest else stem
