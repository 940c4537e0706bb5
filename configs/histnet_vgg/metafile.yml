Collections:
- Name: histnet_vgg
  Paper: {Title: 'Learnable Histogram: Statistical Context Features for Deep Neural Networks', URL: 'https://doi.org/10.1007/978-3-319-46448-0_15'}
  README: configs/histnet_vgg/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: histnet-fcn16s_vgg16_1xb2-500_stanford-320x320
  In Collection: histnet_vgg
  Config: configs/histnet_vgg/histnet-fcn16s_vgg16_1xb2-500_stanford-320x320.py
  Metadata: {Label: FCN-16s HistNet, Training Minutes: 9}
  Results:
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Metrics: {per-pixel: 82.79, per-class: 73.27, mIoU: 61.1}
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Output: stage 1
    Metrics: {per-pixel: 84.25, per-class: 75.91, mIoU: 64.82}
  - Task: Semantic Segmentation
    Dataset: Stanford Background
    Output: stage 2
    Metrics: {per-pixel: 68.97, per-class: 60.37, mIoU: 44.27}
- Name: histnet-deeplab_vgg16_1xb2-500_voc07-321x321
  In Collection: histnet_vgg
  Config: configs/histnet_vgg/histnet-deeplab_vgg16_1xb2-500_voc07-321x321.py
  Metadata: {Label: DeepLab HistNet, Training Minutes: 6}
  Results:
  - Task: Semantic Segmentation
    Dataset: VOC 2007 subset
    Metrics: {per-pixel: 81.25, per-class: 25.14, mIoU: 18.38}
  - Task: Semantic Segmentation
    Dataset: VOC 2007 subset
    Output: stage 1
    Metrics: {per-pixel: 81.06, per-class: 23.48, mIoU: 17.25}
  - Task: Semantic Segmentation
    Dataset: VOC 2007 subset
    Output: stage 2
    Metrics: {per-pixel: 81.31, per-class: 26.59, mIoU: 19.4}
