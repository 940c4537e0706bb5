import multiprocessing

import pytest
import torch
from helpers import run
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from histnet_mm.context.encoders import UnlockedHistogram
from histnet_mm.ops import LearnableHistogram, histogram, histogram_torch, learnable_histogram
from histnet_mm.ops.histogram_reference import histogram_reference

DEVICES = ['cpu', *(['cuda'] if torch.cuda.is_available() else [])]


def inputs(shape, bins=6, dtype=torch.float32, device='cpu'):
    tensors = (
        torch.rand(shape).to(dtype),
        torch.rand(shape[1], bins),
        1 + 5 * torch.rand(shape[1], bins),
    )
    return [tensor.to(device).requires_grad_() for tensor in tensors]


def with_gradients(function, tensors, mask=None):
    output = function(*tensors, mask)
    weights = torch.linspace(-1, 2, output.numel()).view_as(output).to(output)
    return output, *torch.autograd.grad(output, tensors, weights)


def test_an_example_worked_by_hand():
    # 0.1 splits evenly between the bins at 0 and 0.2; 0.45 gives 3/4 to 0.4 and 1/4 to 0.6.
    votes = LearnableHistogram(1)(torch.tensor([[[0.1, 0.45, 1.0, 1.0]]]))
    assert_close(votes, torch.tensor([[[0.5, 0.5, 0.75, 0.25, 0, 2]]]) / 4)


def test_equals_the_papers_stack_of_convolutions():
    scores = torch.rand(2, 5, 9, 7)
    assert_close(LearnableHistogram(5)(scores).flatten(1), UnlockedHistogram(5, 6)(scores))


@pytest.mark.parametrize('device', DEVICES)
@given(
    shape=st.tuples(st.integers(0, 3), st.integers(1, 4), st.lists(st.integers(0, 13), max_size=3)),
    bins=st.integers(1, 7),
    masked=st.booleans(),
)
def test_values_and_gradients_match_the_reference(device, shape, bins, masked):
    tensors = inputs((*shape[:2], *shape[2]), bins, device=device)
    mask = torch.rand((shape[0], *shape[2]), device=device) < 0.6 if masked else None
    expected = with_gradients(histogram_reference, tensors, mask)
    assert_close(with_gradients(learnable_histogram, tensors, mask), expected)
    with pytest.MonkeyPatch.context() as patch:  # as on a GPU without Triton
        patch.setattr(histogram, '_kernels', lambda device: histogram_torch)
        assert_close(with_gradients(learnable_histogram, tensors, mask), expected)


@pytest.mark.parametrize('device', DEVICES)
@pytest.mark.parametrize('dtype', [torch.float64, torch.float32, torch.bfloat16, torch.float16])
@pytest.mark.parametrize('layout', ['channels_last', 'sliced'])
def test_every_type_and_layout(device, dtype, layout):
    scores, *bins = inputs((2, 3, 50, 61), dtype=dtype, device=device)
    scores = (
        scores[:, :, 1::2, 3:]
        if layout == 'sliced'
        else scores.to(memory_format=torch.channels_last)
    )
    with torch.autocast(device, torch.bfloat16):
        actual = with_gradients(learnable_histogram, [scores, *bins])
    assert actual[0].dtype == torch.promote_types(dtype, torch.float32)
    assert_close(actual, with_gradients(histogram_reference, [scores, *bins]))


def test_gradcheck():
    tensors = [tensor.detach().double().requires_grad_() for tensor in inputs((2, 3, 4, 5))]
    assert torch.autograd.gradcheck(learnable_histogram, (*tensors, torch.rand(2, 4, 5) < 0.7))


@pytest.mark.parametrize('masked', [False, True])
def test_opcheck(masked):
    scores, *bins = inputs((2, 3, 4, 5))
    scores = scores.detach().to(memory_format=torch.channels_last).requires_grad_()
    mask = torch.rand(2, 4, 5) < 0.7 if masked else None
    report = torch.library.opcheck(torch.ops.histnet_mm.histogram.default, (scores, *bins, mask))
    assert set(report.values()) == {'SUCCESS'}


def test_compiles_without_a_graph_break():
    tensors = inputs((2, 3, 8))
    compiled = torch.compile(learnable_histogram, fullgraph=True, backend='aot_eager')
    assert_close(with_gradients(compiled, tensors), with_gradients(histogram_reference, tensors))


def test_a_nan_shows_unless_it_is_masked():
    scores, *bins = inputs((1, 2, 100))
    scores.data[0, 1, 37] = torch.nan
    assert learnable_histogram(scores, *bins).isnan().tolist() == [[[False] * 6, [True] * 6]]
    masked = with_gradients(learnable_histogram, [scores, *bins], ~scores[:, 1].isnan())
    assert all(tensor.isfinite().all() for tensor in masked)


def test_no_valid_sample_gives_zeros_that_stay_in_the_graph():
    outputs = with_gradients(learnable_histogram, inputs((2, 3, 5)), torch.zeros(2, 5).bool())
    assert not any(tensor.any() for tensor in outputs)


def test_backward_keeps_only_the_inputs():
    scores, *bins = inputs((2, 3, 8, 8), dtype=torch.bfloat16)
    kept = []
    with torch.autograd.graph.saved_tensors_hooks(
        lambda t: kept.append(t.data_ptr()), lambda _: None
    ):
        learnable_histogram(scores[..., ::2], *bins)
    assert sorted(kept) == sorted(tensor.data_ptr() for tensor in (scores, *bins))


def test_threads_change_nothing_and_survive_a_fork():
    tensors, threads = inputs((3, 5, 300, 300)), torch.get_num_threads()
    try:
        torch.set_num_threads(1)
        serial = with_gradients(learnable_histogram, tensors)
        torch.set_num_threads(3)
        assert_close(with_gradients(learnable_histogram, tensors), serial, rtol=0, atol=0)
        assert torch.get_num_threads() == 3

        def child():
            assert (learnable_histogram(*(t.detach() for t in tensors)) == serial[0]).all()

        process = multiprocessing.get_context('fork').Process(target=child, daemon=True)
        process.start()
        process.join(60)
        assert process.exitcode == 0
    finally:
        torch.set_num_threads(threads)


def test_a_second_derivative_is_refused_and_inference_mode_works():
    tensors = inputs((2, 3, 5))
    with pytest.raises(RuntimeError, match='second derivative'):
        torch.autograd.grad(learnable_histogram(*tensors).sum(), tensors, create_graph=True)
    with torch.inference_mode():
        assert_close(learnable_histogram(*tensors), histogram_reference(*tensors))


def test_wrong_shapes_are_refused():
    scores, centers, slopes = inputs((2, 3, 5))
    with pytest.raises(ValueError, match='centers and slopes'):
        learnable_histogram(scores, centers[:2], slopes[:2])
    with pytest.raises(ValueError, match='boolean mask'):
        learnable_histogram(scores, centers, slopes, torch.ones(2, 4).bool())


def test_imports_stay_light():
    code = 'import sys, {}; print(*sys.modules)'
    assert not {'torch', 'numpy'} & set(run('-c', code.format('histnet_mm.cli.main')).split())
    assert not {'numba', 'mmengine'} & set(run('-c', code.format('histnet_mm.ops')).split())
