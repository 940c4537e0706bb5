# VOC 2007 has few masks. All of train is trained on and val is tested on, so nothing validates.
_base_ = './voc2012_masks_paper.py'
train_dataloader = dict(batch_size=2, dataset=dict(name='voc2007', split='train', needs_sbd=False))
test_dataloader = dict(dataset=dict(name='voc2007'))
val_dataloader = val_evaluator = None
