import numpy as np
import torch
from mmengine.structures import PixelData
from mmseg.structures import SegDataSample

from histnet_mm.seg.report_records import MaskRecorder, most_changed, worst


def sample(truth, final, first=None, name='a.png'):
    made = SegDataSample(metainfo=dict(img_path=name))
    made.gt_sem_seg, made.pred_sem_seg = (
        PixelData(data=torch.as_tensor(mask)[None]) for mask in (truth, final)
    )
    if first is not None:
        made.pred_stages = torch.as_tensor(np.stack([first, final]))
    return made


def test_void_pixels_are_neither_wrong_nor_changed():
    truth, final, first = [[0, 0, 1, 1, 2, 255]], [[0, 1, 1, 1, 2, 0]], [[0, 0, 0, 2, 2, 1]]
    record = MaskRecorder(3, 255)(sample(truth, final, first))
    assert record.confusion.toarray().tolist() == [[1, 1, 0], [0, 2, 0], [0, 0, 1]]
    assert (record.labelled, record.wrong, record.fixed, record.broken) == (5, 1, 2, 1)
    assert record.thumbnails[0].tolist() == [[0, 0, 1, 1, 2, 3]]


def test_only_the_galleries_images_keep_a_picture_and_it_is_small():
    recorder, truth = MaskRecorder(2, 255), np.zeros((10, 2100), int)
    records = []
    for wrong in np.random.default_rng(0).permutation(40).tolist():
        final, first = (truth + (np.arange(2100) < count) for count in (wrong, 40))
        records.append(recorder(sample(truth, final, first, name=wrong)))
    assert [int(record.path) for record in worst(records)] == [*range(39, 31, -1)]
    assert [int(record.path) for record in most_changed(records)] == [0, 1, 2, 3]
    kept = {int(r.path): r.thumbnails.shape for r in records if r.thumbnails is not None}
    assert kept == dict.fromkeys([*range(4), *range(32, 40)], (3, 2, 420))


def test_two_classes_are_counted_by_probability_with_one_channel_or_two():
    probability = torch.tensor([[[0.105, 0.705, 0.995, 0.5]]])
    for scores in (probability, torch.cat([1 - probability, probability]).log()):
        made = sample([[0, 0, 1, 255]], [[0, 1, 1, 0]])
        made.seg_logits = PixelData(data=scores)
        counts = MaskRecorder(2, 255)(made).by_probability
        assert np.argwhere(counts).tolist() == [[0, 10], [0, 70], [1, 99]]
