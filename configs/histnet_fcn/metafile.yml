Collections:
- Name: histnet_fcn
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_fcn/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: histnet-fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: frozen MobileNetV3 HistNet
    Seeds: 3
    Training Minutes: 4
    Gain over Control:
      per-pixel: [1.71, 1.11, 2.39]
      per-class: [2.78, 0.91, 4.54]
      mIoU: [2.41, 0.78, 3.96]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 84.59, per-class: 41.32, mIoU: 32.02}
    Standard Deviation: {per-pixel: 0.11, per-class: 0.59, mIoU: 0.8}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 82.74, per-class: 38.4, mIoU: 29.4}
    Standard Deviation: {per-pixel: 0.11, per-class: 0.12, mIoU: 0.12}
- Name: fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/fcn_mv3-frozen-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: frozen MobileNetV3 control, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 82.88, per-class: 38.53, mIoU: 29.61}
    Standard Deviation: {per-pixel: 0.07, per-class: 0.57, mIoU: 0.43}
- Name: histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: MobileNetV3 HistNet
    Seeds: 3
    Training Minutes: 9
    Gain over Control:
      per-pixel: [0.11, -0.43, 0.73]
      per-class: [3.69, 1.3, 4.79]
      mIoU: [2.94, 0.67, 3.88]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.27, per-class: 43.49, mIoU: 34.7}
    Standard Deviation: {per-pixel: 0.59, per-class: 0.96, mIoU: 1.02}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 86.12, per-class: 38.73, mIoU: 30.98}
    Standard Deviation: {per-pixel: 0.37, per-class: 0.68, mIoU: 0.57}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: seed 0, as shipped
    Metrics: {per-pixel: 86.42, per-class: 44.47, mIoU: 35.49}
  Weights: histnet_mm/weights/histnet-fcn_mv3-d16_1xb8-3k_siftflow-256x256-3d89fc7c.pth
- Name: fcn_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/fcn_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: MobileNetV3 control, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.16, per-class: 39.8, mIoU: 31.77}
    Standard Deviation: {per-pixel: 0.31, per-class: 0.75, mIoU: 0.69}
- Name: histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn_r18-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: ResNet-18 HistNet
    Seeds: 3
    Training Minutes: 21
    Gain over Control:
      per-pixel: [0.14, -0.54, 0.88]
      per-class: [1.5, 0.03, 3.0]
      mIoU: [0.82, -0.46, 2.36]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.35, per-class: 38.0, mIoU: 29.73}
    Standard Deviation: {per-pixel: 0.41, per-class: 0.97, mIoU: 0.72}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 85.36, per-class: 35.84, mIoU: 28.72}
    Standard Deviation: {per-pixel: 0.54, per-class: 0.43, mIoU: 0.7}
- Name: fcn_r18-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/fcn_r18-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: ResNet-18 control, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.2, per-class: 36.5, mIoU: 28.92}
    Standard Deviation: {per-pixel: 0.13, per-class: 0.28, mIoU: 0.21}
- Name: histnet-fcn-e2e_mv3-frozen-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-e2e_mv3-frozen-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: frozen MobileNetV3 HistNet, end to end
    Seeds: 3
    Training Minutes: 5
    Gain over Control:
      per-pixel: [2.39, 1.63, 3.27]
      per-class: [5.83, 3.06, 7.87]
      mIoU: [4.92, 2.22, 6.5]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.28, per-class: 44.36, mIoU: 34.54}
    Standard Deviation: {per-pixel: 0.15, per-class: 1.14, mIoU: 1.2}
- Name: histnet-fcn-e2e_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-e2e_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: MobileNetV3 HistNet, end to end
    Seeds: 3
    Training Minutes: 8
    Gain over Control:
      per-pixel: [-0.27, -0.99, 0.42]
      per-class: [6.51, 2.74, 8.03]
      mIoU: [4.33, 1.33, 5.51]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.89, per-class: 46.31, mIoU: 36.1}
    Standard Deviation: {per-pixel: 0.47, per-class: 0.98, mIoU: 0.84}
- Name: gcnet_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/gcnet_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: GCHead
    Seeds: 3
    Training Minutes: 7
    Gain over Control:
      per-pixel: [-0.59, -1.39, 0.27]
      per-class: [-0.84, -1.91, 0.49]
      mIoU: [-1.04, -1.99, 0.05]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.57, per-class: 38.96, mIoU: 30.73}
    Standard Deviation: {per-pixel: 0.32, per-class: 0.81, mIoU: 0.41}
- Name: encnet_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/encnet_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: EncHead
    Seeds: 3
    Training Minutes: 8
    Gain over Control:
      per-pixel: [-1.46, -2.35, -0.67]
      per-class: [-3.16, -5.01, -1.53]
      mIoU: [-2.76, -4.53, -1.3]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 84.7, per-class: 36.64, mIoU: 29.01}
    Standard Deviation: {per-pixel: 0.08, per-class: 0.85, mIoU: 0.63}
- Name: pspnet_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/pspnet_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: PSPHead
    Seeds: 3
    Training Minutes: 11
    Gain over Control:
      per-pixel: [0.04, -0.65, 0.69]
      per-class: [-0.87, -2.29, 0.36]
      mIoU: [-0.61, -1.8, 0.38]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.2, per-class: 38.93, mIoU: 31.15}
    Standard Deviation: {per-pixel: 0.15, per-class: 0.62, mIoU: 0.42}
- Name: histnet-fcn-fixbins_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-fixbins_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: fixed bins
    Seeds: 3
    Gain over Control:
      per-pixel: [0.1, -0.43, 0.71]
      per-class: [3.62, 1.25, 4.72]
      mIoU: [2.89, 0.64, 3.82]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.25, per-class: 43.42, mIoU: 34.66}
    Standard Deviation: {per-pixel: 0.59, per-class: 0.96, mIoU: 1.03}
- Name: histnet-fcn-unlocked_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-unlocked_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: unlocked
    Seeds: 3
    Gain over Control:
      per-pixel: [0.11, -0.41, 0.7]
      per-class: [3.61, 1.22, 4.79]
      mIoU: [2.88, 0.67, 3.82]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.27, per-class: 43.41, mIoU: 34.64}
    Standard Deviation: {per-pixel: 0.55, per-class: 0.83, mIoU: 0.86}
- Name: histnet-fcn-fc7global_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-fc7global_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: fc7-global
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.02, -0.44, 0.44]
      per-class: [3.17, 0.13, 4.35]
      mIoU: [2.71, 0.01, 3.63]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.14, per-class: 42.97, mIoU: 34.48}
    Standard Deviation: {per-pixel: 0.35, per-class: 0.34, mIoU: 0.07}
- Name: histnet-fcn-scoreglobal_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-scoreglobal_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: score-global
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.03, -0.54, 0.49]
      per-class: [4.08, 0.93, 5.97]
      mIoU: [3.24, 0.44, 4.63]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.13, per-class: 43.88, mIoU: 35.0}
    Standard Deviation: {per-pixel: 0.49, per-class: 1.2, mIoU: 0.81}
- Name: histnet-fcn-recurrent_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-recurrent_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: recurrent
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.04, -0.51, 0.37]
      per-class: [5.6, 1.84, 7.4]
      mIoU: [4.07, 0.98, 5.24]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.12, per-class: 45.4, mIoU: 35.84}
    Standard Deviation: {per-pixel: 0.38, per-class: 0.61, mIoU: 0.69}
- Name: histnet-fcn-raw_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-raw_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: not standardised
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.02, -0.45, 0.41]
      per-class: [0.98, -0.46, 2.0]
      mIoU: [0.91, -0.42, 1.87]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.14, per-class: 40.78, mIoU: 32.67}
    Standard Deviation: {per-pixel: 0.34, per-class: 0.97, mIoU: 0.81}
- Name: histnet-fcn-pyramid_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-pyramid_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: spatial pyramid
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.02, -0.56, 0.61]
      per-class: [3.92, 1.07, 5.5]
      mIoU: [3.09, 0.61, 4.31]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.14, per-class: 43.72, mIoU: 34.85}
    Standard Deviation: {per-pixel: 0.59, per-class: 1.17, mIoU: 0.61}
- Name: histnet-fcn-scaleshift_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-scaleshift_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: scale and shift
    Seeds: 3
    Gain over Control:
      per-pixel: [0.07, -0.43, 0.65]
      per-class: [4.29, 1.36, 5.48]
      mIoU: [3.42, 0.72, 4.35]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.23, per-class: 44.09, mIoU: 35.18}
    Standard Deviation: {per-pixel: 0.54, per-class: 0.56, mIoU: 0.71}
- Name: histnet-fcn-neck_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-neck_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: histogram neck, no stage
    Seeds: 3
    Gain over Control:
      per-pixel: [-0.14, -0.61, 0.31]
      per-class: [-0.7, -1.64, 0.16]
      mIoU: [-0.59, -1.38, 0.15]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.02, per-class: 39.1, mIoU: 31.17}
    Standard Deviation: {per-pixel: 0.36, per-class: 0.31, mIoU: 0.38}
- Name: histnet-fcn-mean_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-mean_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata:
    Label: mean of the stages
    Seeds: 3
    Gain over Control:
      per-pixel: [0.06, -0.42, 0.6]
      per-class: [0.65, -0.51, 1.53]
      mIoU: [0.52, -0.48, 1.27]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.22, per-class: 40.45, mIoU: 32.29}
    Standard Deviation: {per-pixel: 0.51, per-class: 0.16, mIoU: 0.23}
- Name: histnet-fcn-crf_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-crf_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: with CRF, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 86.79, per-class: 41.73, mIoU: 34.11}
    Standard Deviation: {per-pixel: 0.64, per-class: 1.14, mIoU: 1.38}
- Name: histnet-fcn-slide_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-slide_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: 160 px windows, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 84.97, per-class: 39.62, mIoU: 31.25}
    Standard Deviation: {per-pixel: 0.3, per-class: 1.23, mIoU: 0.73}
- Name: histnet-fcn-twopass_mv3-d16_1xb8-3k_siftflow-256x256
  In Collection: histnet_fcn
  Config: configs/histnet_fcn/histnet-fcn-twopass_mv3-d16_1xb8-3k_siftflow-256x256.py
  Metadata: {Label: '160 px windows, two passes', Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 85.24, per-class: 40.23, mIoU: 32.15}
    Standard Deviation: {per-pixel: 0.38, per-class: 1.73, mIoU: 1.33}
