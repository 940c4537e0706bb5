import cv2
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from histnet_mm.data.formats.voc import VOC_OBJECTS
from histnet_mm.data.palettes import default_palette, palette_for, palette_in, voc_palette


def least_difference(palette):
    return pdist(cv2.cvtColor(np.float32([palette]) / 255, cv2.COLOR_RGB2Lab)[0]).min()


@pytest.mark.parametrize(('count', 'least'), [(10, 35), (21, 30), (60, 15), (255, 5)])
def test_any_two_colours_differ_in_cielab_and_none_is_white(count, least):
    assert least_difference([*default_palette(count), [255, 255, 255]]) > least


def test_another_class_changes_no_colour():
    assert default_palette(40)[:3] == default_palette(3)


def test_voc_and_stored_palettes_stay():
    voc = palette_for(['background', *VOC_OBJECTS])
    assert voc[:4] == [[0, 0, 0], [128, 0, 0], [0, 128, 0], [128, 128, 0]]
    assert palette_for(['sky', 'sea']) == default_palette(2)
    assert palette_in(dict(classes='ab', palette=voc_palette(2))) == voc[:2]
    assert palette_in(dict(classes='ab', palette='coco')) == default_palette(2)
