"""What the segmentation and the detection data set share: the hosts' options on prepared data."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine.dataset import BaseDataset
from mmengine.fileio import list_from_file

from histnet_mm.configuration.arguments import parameter_names, refuse_unknown
from histnet_mm.data.prepared import Prepared
from histnet_mm.errors import InputError

FILE_OPTIONS = (
    'data_root',
    'ann_file',
    'data_prefix',
    'img_suffix',
    'seg_map_suffix',
    'backend_args',
    'file_client_args',
)


class PreparedSplit(BaseDataset):
    """Goes before a host's base data set among the bases."""

    prepared: Prepared
    split: str

    @classmethod
    def check_options(cls, options: Mapping[str, Any]) -> None:
        """Refuse what the host's class does not know, and its ways of naming files."""
        if unread := [name for name in FILE_OPTIONS if options.get(name)]:
            raise InputError(
                f'{cls.__name__} finds its files by name and split, and would ignore '
                f'{", ".join(unread)}. Remove them; if a stock config set them, add _delete_=True '
                'to the data set and give it a pipeline.'
            )
        hosts = [base for base in cls.__mro__ if issubclass(base, BaseDataset)]
        refuse_unknown(cls.__name__, options, parameter_names(*hosts))

    @classmethod
    def _load_metainfo(cls, metainfo: dict) -> dict:
        return metainfo  # the host would read any string in it as a file of class names

    def describe(self, wanted: Mapping | None, names: Sequence[str], colors: Sequence) -> dict:
        """Return the metainfo of a set with these classes, given the config's own ``wanted``."""
        metainfo = dict(wanted or {})
        classes = self._chosen_classes(metainfo.get('classes'), names)
        palette = metainfo.get('palette') or [colors[names.index(name)] for name in classes]
        if isinstance(palette, str) or len(palette) != len(classes):
            raise InputError(
                f'metainfo.palette needs one RGB colour for each of the {len(classes)} classes. '
                "Correct it, or leave it out to keep the data set's colours."
            )
        if 'intensity' in self.prepared.info:
            metainfo['intensity'] = self.prepared.info['intensity']
        return metainfo | dict(classes=classes, palette=list(palette))

    def _chosen_classes(
        self, wanted: str | Sequence[str] | None, names: Sequence[str]
    ) -> list[str]:
        if isinstance(wanted, str):
            if not Path(wanted).is_file():
                raise InputError(
                    f'metainfo.classes is {wanted!r}, which is no file of class names. '
                    f'For one class, write [{wanted!r}].'
                )
            wanted = [
                name.strip()
                for name in list_from_file(wanted, encoding='utf-8-sig')
                if name.strip()
            ]
        classes = list(names if wanted is None else wanted)
        refuse_unknown(f'metainfo.classes: {self.prepared.root}', classes, names)
        if not classes or max(Counter(classes).values()) > 1:
            raise InputError(f'metainfo.classes is {classes}. Name one or more classes, each once.')
        return classes

    def filter_data(self) -> list[dict]:
        """Keep the images that ``keeps`` accepts, and check that ``indices`` fits them."""
        images = [image for image in self.data_list if self.keeps(image)]
        where = f'the split {self.split!r} of {self.prepared.root}'
        if not images:
            remedy = 'Loosen filter_cfg.' if self.data_list else 'Choose another split.'
            raise InputError(f'No image is left in {where}. {remedy}')
        if self._indices is not None and not self._indices:
            raise InputError(f'indices is {self._indices}, which selects no image of {where}.')
        for index in self._indices if isinstance(self._indices, Sequence) else ():
            if not -len(images) <= index < len(images):
                raise InputError(f'indices holds {index}, but {where} has {len(images)} images.')
        return images

    def keeps(self, image: dict) -> bool:
        return True
