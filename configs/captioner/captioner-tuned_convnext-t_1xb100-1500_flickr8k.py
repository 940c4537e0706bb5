_base_ = [
    '../_base_/models/captioner_convnext-t.py',
    '../_base_/datasets/flickr8k_captions.py',
    '../_base_/schedules/captioner_adamw_2k.py',
    '../_base_/caption_runtime.py',
]
model = dict(convnets=['ma'], test_scales=(), beams=3, standardize=True, label_smoothing=0.1)
train_cfg = dict(max_iters=1500)
