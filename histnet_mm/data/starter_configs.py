"""A config to start from for each task in a user's prepared folder."""

import re
from pathlib import Path

from histnet_mm.data.prepared import Prepared

# mmengine pastes `fileDirname` into the config's source, so a quote in a folder's name would end
# the string and braces would be expanded. It compiles a config under its own path, which is safe.
_HEAD = """_base_ = [__import__('histnet_mm').config_path('{base}')]
# The data is in this file's folder. A config elsewhere should name this one as its _base_.
this_file = __import__('inspect').getfile(lambda: None)
dataset = dict(name=__import__('os').path.dirname(this_file))
del this_file
train_dataloader = dict(dataset=dataset)
val_dataloader = dict(dataset=dataset)
test_dataloader = dict(dataset=dataset)
"""
STARTERS = dict(
    masks=(
        'seg',
        'histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256',
        'model = dict(decode_head=dict(num_classes={classes}))\n',
    ),
    instances=(
        'det',
        'histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400',
        'model = dict(roi_head=dict(bbox_head=dict(num_classes={objects})))\n',
    ),
    captions=(
        'caption',
        'captioner-tuned_mv3_1xb100-1500_flickr8k',
        "model = dict(convnets=['direct'])\n"
        'loaders = dict(\n'
        '    train_dataloader=train_dataloader,\n'
        '    val_dataloader=val_dataloader,\n'
        '    test_dataloader=test_dataloader,\n'
        ')\n'
        'convnets = dict(direct=dict(options=loaders))\n',
    ),
)


def write_starter_configs(root: Path) -> list[Path]:
    info = Prepared(root.absolute()).info
    sizes = {key: len(info.get(key, ())) for key in ('classes', 'objects')}
    stem, paths = re.sub(r'[^\w-]', '_', root.name), []
    for kind, (task, base, body) in STARTERS.items():
        if (root / f'train.{kind}.json').exists():
            paths.append(root / f'{stem}-{task}.py')
            paths[-1].write_text((_HEAD + body).format(base=base, **sizes), 'utf-8')
    return paths
