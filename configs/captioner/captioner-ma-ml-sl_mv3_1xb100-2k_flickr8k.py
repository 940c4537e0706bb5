_base_ = [
    '../_base_/models/captioner_mv3.py',
    '../_base_/datasets/flickr8k_captions.py',
    '../_base_/schedules/captioner_adamw_2k.py',
    '../_base_/caption_runtime.py',
]
