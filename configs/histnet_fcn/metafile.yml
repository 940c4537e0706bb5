Collections:
- Name: histnet_fcn
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_fcn/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: ResNet-18 HistNet
    Training Minutes: 21
    Gain over Control:
      per-pixel: [-0.29, -1.06, 0.4]
      per-class: [1.0, -0.12, 2.16]
      mIoU: [0.36, -0.65, 2.09]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.0, per-class: 37.49, mIoU: 29.38}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 84.94, per-class: 35.62, mIoU: 28.39}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 2
    Metrics: {per-pixel: 85.0, per-class: 37.49, mIoU: 29.38}
- Name: fcn_r18-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/fcn_r18-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: ResNet-18 control}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.29, per-class: 36.5, mIoU: 29.02}
- Name: histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: MobileNetV3 HistNet
    Training Minutes: 9
    Gain over Control:
      per-pixel: [0.14, -0.34, 0.65]
      per-class: [4.6, 1.25, 5.75]
      mIoU: [3.91, 0.92, 4.84]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.42, per-class: 44.47, mIoU: 35.49}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 86.2, per-class: 39.29, mIoU: 31.25}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 2
    Metrics: {per-pixel: 86.42, per-class: 44.47, mIoU: 35.49}
  Weights: histnet_mm/weights/histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256-3d89fc7c.pth
- Name: fcn_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/fcn_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: MobileNetV3 control}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.28, per-class: 39.87, mIoU: 31.58}
- Name: histnet-fcn-neck_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-neck_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: histogram neck, no stage
    Gain over Control:
      per-pixel: [-0.17, -0.66, 0.31]
      per-class: [-0.69, -1.56, 0.22]
      mIoU: [-0.4, -1.22, 0.4]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.11, per-class: 39.19, mIoU: 31.18}
- Name: histnet-fcn-mean_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-mean_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: mean of the stages
    Gain over Control:
      per-pixel: [0.09, -0.35, 0.54]
      per-class: [0.74, -0.28, 1.73]
      mIoU: [0.68, -0.3, 1.52]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.37, per-class: 40.62, mIoU: 32.27}
- Name: histnet-fcn-crf_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-crf_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: with CRF}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.96, per-class: 43.13, mIoU: 35.09}
- Name: histnet-fcn-slide_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-slide_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: 160 px windows}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.01, per-class: 40.67, mIoU: 31.98}
- Name: histnet-fcn-twopass_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-twopass_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: '160 px windows, two passes'}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.53, per-class: 42.0, mIoU: 33.59}
