"""What the images of a test are to the model."""

from mmengine.config import Config

from histnet_mm.configuration.tree import nested_dicts
from histnet_mm.data.prepared import Prepared

FILE_KEYS = ('data_root', 'ann_file', 'data_prefix')


def tested_split(cfg: Config) -> str:
    """Return ``'test'`` only for images that neither training nor validation reads."""
    tested = _sources(cfg, 'test')
    named = {split for is_prepared, _, split in tested if is_prepared}
    if tested & _sources(cfg, 'train') or named & {'train', 'train.rest', 'trainval'}:
        return 'training'
    if tested & _sources(cfg, 'val') or any(not split.startswith('test') for split in named):
        return 'validation'
    return 'test'


def tested_data(cfg: Config) -> str:
    """Name the tested data set and its split, for a reader."""
    return '; '.join(sorted(f'{name}, {part}' for _, name, part in _sources(cfg, 'test')))


def _sources(cfg: Config, use: str) -> set[tuple[bool, str, str]]:
    """Return whether each data set of a loader is prepared, its name, and which images it reads."""
    sources = set()
    for part in nested_dicts((cfg.get(f'{use}_dataloader') or {}).get('dataset')):
        if {'name', 'split'} <= part.keys() and Prepared.folder(part['name']).exists():
            prepared = Prepared(part['name'])
            sources.add((True, prepared.root.resolve().name, prepared.scored_split(part['split'])))
        elif files := [str(part[key]) for key in FILE_KEYS if part.get(key)]:
            sources.add((False, str(part.get('type')), ' '.join(files)))
    return sources
