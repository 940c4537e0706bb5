Collections:
- Name: histnet_dinov2
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_dinov2/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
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
    Metrics: {per-pixel: 89.33, per-class: 60.69, mIoU: 45.47}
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
    Seeds: 1
    Training Minutes: 11
    Gain over Control:
      per-pixel: [-0.04, -0.54, 0.34]
      per-class: [0.18, -0.46, 1.24]
      mIoU: [-0.16, -1.19, 0.78]
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.53, per-class: 84.04, mIoU: 76.02}
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Output: stage 1
    Metrics: {per-pixel: 90.51, per-class: 84.15, mIoU: 75.95}
- Name: fcn_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: DINOv2-S control, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.57, per-class: 83.86, mIoU: 76.18}
- Name: fcn-crf_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn-crf_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: DINOv2-S control with CRF, Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.84, per-class: 84.2, mIoU: 76.78}
- Name: fcn-balanced-crf_dinov2-s_1xb8-1k_stanford-224x224
  In Collection: histnet_dinov2
  Config: configs/histnet_dinov2/fcn-balanced-crf_dinov2-s_1xb8-1k_stanford-224x224.py
  Metadata: {Label: 'DINOv2-S control with CRF, balanced', Seeds: 1}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 90.81, per-class: 89.67, mIoU: 78.82}
