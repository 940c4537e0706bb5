import shutil

import pytest
from mmengine.config import Config

from histnet_mm.tasks import tested_split


def split_of(**datasets):
    loaders = {f'{use}_dataloader': dict(dataset=each) for use, each in datasets.items()}
    return tested_split.tested_split(Config(loaders))


@pytest.fixture
def data(scenes, tmp_path):
    shutil.copytree(scenes, tmp_path / 'set', ignore=shutil.ignore_patterns('*.png', 'test.*'))
    return tmp_path / 'set'


def test_only_unseen_images_are_a_test_set(data):
    def of(**splits):
        return split_of(**{use: dict(name=str(data), split=s) for use, s in splits.items()})

    assert of(test='test') == 'validation'  # the set has no test split
    (data / 'test.masks.json').write_text('[]')
    assert of(train='train', val='val', test='test') == 'test'
    assert of(val='test.held', test='test.rest') == 'test'
    assert of(val='test', test='test') == of(test='val') == of(test='train.held') == 'validation'
    assert of(test='train') == of(train='val', test='val') == 'training'


def test_a_stock_config_tests_on_its_validation_images():
    val, test = (dict(type='CocoDataset', ann_file=name) for name in ('val.json', 'test.json'))
    assert [split_of(val=val, test=each) for each in (val, test)] == ['validation', 'test']
