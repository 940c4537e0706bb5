_base_ = './captioner-ma-ml-sl-ms_mv3_1xb100-2k_flickr8k.py'
model = dict(retrieval=True)
val_evaluator = dict(_delete_=True, type='RetrievalMetric')
test_evaluator = val_evaluator
