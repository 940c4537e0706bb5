Collections:
- Name: histnet_faster_rcnn
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_faster_rcnn/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400
  In Collection: histnet_faster_rcnn
  Config: configs/histnet_faster_rcnn/histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400.py
  Metadata:
    Label: MobileNetV3 HistNet-OD
    Training Minutes: 27
  Results:
  - Task: Object Detection
    Dataset: VOC 2007 subset
    Metrics: {mAP: 63.89}
  - Task: Object Detection
    Dataset: VOC 2007 subset
    Output: stage 1
    Metrics: {mAP: 63.43}
  Weights: histnet_mm/weights/histnet-faster-rcnn_mv3-fpn_1xb8-5k_voc07-400-4fe59f43.pth
- Name: histnet-faster-rcnn-mean_mv3-fpn_1xb8-5k_voc07-400
  In Collection: histnet_faster_rcnn
  Config: configs/histnet_faster_rcnn/histnet-faster-rcnn-mean_mv3-fpn_1xb8-5k_voc07-400.py
  Metadata:
    Label: MobileNetV3 HistNet-OD, mean of the stages
    Gain over Control:
      mAP: [-1.57, -2.78, -0.33]
  Results:
  - Task: Object Detection
    Dataset: VOC 2007 subset
    Metrics: {mAP: 63.66}
- Name: faster-rcnn_mv3-fpn_1xb8-5k_voc07-400
  In Collection: histnet_faster_rcnn
  Config: configs/histnet_faster_rcnn/faster-rcnn_mv3-fpn_1xb8-5k_voc07-400.py
  Metadata: {Label: MobileNetV3 control}
  Results:
  - Task: Object Detection
    Dataset: VOC 2007 subset
    Metrics: {mAP: 65.23}
