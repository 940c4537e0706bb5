import pytest

from histnet_mm import InputError
from histnet_mm.tasks.training_record import check_equal, training_record


def phase(train='all', batch_size=8, where='dataset', **dataset):
    dataset = dict(content='abc', split='train', name='mine') | dataset
    settings = {f'train_dataloader.{where}.{key}': value for key, value in dataset.items()}
    return settings | {'train': train, 'train_dataloader.batch_size': batch_size}


def check(*runs):
    metas = (dict(run=dict(total_steps=9, history=dict(enumerate(run)))) for run in runs)
    check_equal('ab', [training_record(dict(meta=dict(histnet_mm=meta))) for meta in metas])


@pytest.mark.parametrize(
    ('control', 'cause'),
    [
        ([phase(batch_size=4)], 'batches of 8, but b of 4'),
        ([phase('base', 2), phase()], 'batches of 16 and 8, but b of 2 and 8'),
        ([phase(content='def')], 'different data'),
        ([phase(indices=20)], 'different data'),
        ([phase(split='train.rest')], 'different data'),
    ],
)
def test_a_shared_base_a_new_name_and_augmentation_are_all_that_may_differ(control, cause):
    model = [phase('base', 16), phase('new'), phase()]
    check(model, [phase(where='dataset.dataset', name='moved', **{'pipeline.0.limit': 3})])
    with pytest.raises(InputError, match=cause):
        check(model, control)
