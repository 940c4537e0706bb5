_base_ = './captioner-ma-ml-sl-ms_vgg16_1xb100-80k_coco.py'
model = dict(retrieval=True)
val_evaluator = dict(_delete_=True, type='RetrievalMetric')
test_evaluator = val_evaluator
