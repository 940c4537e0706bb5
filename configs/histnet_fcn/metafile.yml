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
- Name: histnet-fcn-fixbins_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-fixbins_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: fixed bins
    Gain over Control:
      per-pixel: [0.13, -0.35, 0.62]
      per-class: [4.53, 1.21, 5.69]
      mIoU: [3.88, 0.89, 4.81]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.4, per-class: 44.4, mIoU: 35.46}
- Name: histnet-fcn-unlocked_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-unlocked_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: unlocked
    Gain over Control:
      per-pixel: [0.12, -0.34, 0.62]
      per-class: [4.46, 1.23, 5.61]
      mIoU: [3.83, 0.84, 4.72]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.4, per-class: 44.34, mIoU: 35.41}
- Name: histnet-fcn-fc7global_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-fc7global_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: fc7-global
    Gain over Control:
      per-pixel: [-0.1, -0.55, 0.34]
      per-class: [3.37, -0.09, 4.3]
      mIoU: [2.87, -0.04, 3.73]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.18, per-class: 43.25, mIoU: 34.45}
- Name: histnet-fcn-scoreglobal_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-scoreglobal_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: score-global
    Gain over Control:
      per-pixel: [-0.01, -0.47, 0.47]
      per-class: [5.18, 1.2, 6.51]
      mIoU: [4.32, 0.73, 5.41]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.27, per-class: 45.06, mIoU: 35.9}
- Name: histnet-fcn-recurrent_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-recurrent_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: recurrent
    Gain over Control:
      per-pixel: [-0.05, -0.55, 0.43]
      per-class: [4.82, 0.97, 5.9]
      mIoU: [3.6, 0.31, 4.33]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.23, per-class: 44.7, mIoU: 35.18}
- Name: histnet-fcn-raw_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-raw_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: not standardised
    Gain over Control:
      per-pixel: [-0.06, -0.48, 0.34]
      per-class: [2.01, -0.1, 2.97]
      mIoU: [1.96, -0.1, 2.86]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.22, per-class: 41.89, mIoU: 33.55}
- Name: histnet-fcn-pyramid_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-pyramid_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: spatial pyramid
    Gain over Control:
      per-pixel: [-0.09, -0.59, 0.4]
      per-class: [4.67, 0.97, 5.96]
      mIoU: [3.72, 0.59, 4.71]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.18, per-class: 44.54, mIoU: 35.3}
- Name: histnet-fcn-scaleshift_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-scaleshift_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: scale and shift
    Gain over Control:
      per-pixel: [0.04, -0.42, 0.55]
      per-class: [4.47, 0.92, 5.81]
      mIoU: [3.86, 0.76, 4.88]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.32, per-class: 44.34, mIoU: 35.44}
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
