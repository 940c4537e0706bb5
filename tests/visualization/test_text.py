import numpy as np
import pytest

from histnet_mm.visualization.overlays import draw_caption
from histnet_mm.visualization.report.markup import tag


@pytest.mark.parametrize('letters', ['éè', 'ЖЯ'])
def test_letters_are_drawn_and_not_the_box_of_a_missing_glyph(letters):
    first, second = (draw_caption(np.zeros((9, 9, 3), 'u1'), letter) for letter in letters)
    assert first.tobytes() != second.tobytes()


def test_strings_are_text_in_content_and_attributes():
    built = tag('p', '<i>', tag('b', '&'), None, title='"><', class_=None)
    assert built == '<p title="&quot;&gt;&lt;">&lt;i&gt;<b>&amp;</b></p>'
