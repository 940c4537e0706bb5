Collections:
- Name: histnet_dinov2
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_dinov2/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: histnet-fcn_dinov2-b_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn_dinov2-b_1xb8-2k_siftflow-224x224.py
  Metadata:
    Label: DINOv2-B HistNet
    Seeds: 1
    Training Minutes: 73
    Gain over Control:
      per-pixel: [0.43, -0.19, 1.25]
      per-class: [0.74, -0.37, 2.02]
      mIoU: [1.02, -0.18, 3.0]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 89.08, per-class: 65.56, mIoU: 46.69}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 88.86, per-class: 63.55, mIoU: 46.28}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: with --tta
    Metrics: {per-pixel: 89.38, per-class: 66.22, mIoU: 47.81}
- Name: histnet-fcn-crf_dinov2-b_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn-crf_dinov2-b_1xb8-2k_siftflow-224x224.py
  Metadata: {Label: DINOv2-B HistNet with CRF, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: with --tta
    Metrics: {per-pixel: 89.64, per-class: 63.99, mIoU: 47.74}
- Name: fcn_dinov2-b_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn_dinov2-b_1xb8-2k_siftflow-224x224.py
  Metadata: {Label: DINOv2-B control, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 88.65, per-class: 64.83, mIoU: 45.68}
- Name: histnet-fcn_dinov2-s_1xb8-5k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn_dinov2-s_1xb8-5k_siftflow-224x224.py
  Metadata: {Label: 'DINOv2-S HistNet, longer', Seeds: 1, Training Minutes: 66}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 88.58, per-class: 63.47, mIoU: 45.89}
- Name: histnet-fcn_dinov2-s_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn_dinov2-s_1xb8-2k_siftflow-224x224.py
  Metadata:
    Label: DINOv2-S HistNet
    Seeds: 1
    Training Minutes: 23
    Gain over Control:
      per-pixel: [0.01, -0.37, 0.46]
      per-class: [2.03, -0.23, 3.83]
      mIoU: [-0.78, -2.4, 2.08]
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 88.71, per-class: 61.56, mIoU: 44.24}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: stage 1
    Metrics: {per-pixel: 88.65, per-class: 59.28, mIoU: 45.94}
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: with --tta
    Metrics: {per-pixel: 89.1, per-class: 61.96, mIoU: 45.05}
- Name: histnet-fcn-crf_dinov2-s_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn-crf_dinov2-s_1xb8-2k_siftflow-224x224.py
  Metadata: {Label: DINOv2-S HistNet with CRF, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Output: with --tta
    Metrics: {per-pixel: 89.49, per-class: 60.47, mIoU: 45.59}
- Name: fcn_dinov2-s_1xb8-2k_siftflow-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn_dinov2-s_1xb8-2k_siftflow-224x224.py
  Metadata: {Label: DINOv2-S control, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: SIFT Flow
    Metrics: {per-pixel: 88.7, per-class: 59.53, mIoU: 45.02}
- Name: histnet-fcn_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/histnet-fcn_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata:
    Label: DINOv2-S HistNet on Stanford
    Seeds: 3
    Training Minutes: 11
    Gain over Control:
      per-pixel: [0.05, -0.24, 0.34]
      per-class: [0.82, -0.59, 3.4]
      mIoU: [0.49, -0.6, 2.31]
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.6, per-class: 85.93, mIoU: 77.6}
    Standard Deviation: {per-pixel: 0.22, per-class: 1.95, mIoU: 1.46}
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Output: stage 1
    Metrics: {per-pixel: 90.59, per-class: 85.97, mIoU: 77.61}
    Standard Deviation: {per-pixel: 0.19, per-class: 1.89, mIoU: 1.49}
- Name: fcn_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: DINOv2-S control, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.55, per-class: 85.11, mIoU: 77.11}
    Standard Deviation: {per-pixel: 0.12, per-class: 1.22, mIoU: 0.86}
- Name: fcn-crf_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn-crf_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: DINOv2-S control with CRF, Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.83, per-class: 85.39, mIoU: 77.67}
    Standard Deviation: {per-pixel: 0.13, per-class: 1.26, mIoU: 0.89}
- Name: fcn-balanced-crf_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn-balanced-crf_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: 'DINOv2-S control with CRF, balanced', Seeds: 3}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.63, per-class: 87.99, mIoU: 77.92}
    Standard Deviation: {per-pixel: 0.17, per-class: 1.85, mIoU: 0.86}
