Collections:
- Name: captioner
  Paper: {Title: 'What Convnets Make for Image Captioning?', URL: 'https://hdl.handle.net/1887/52990'}
  README: configs/captioner/README.md
  Metadata: {Training Resources: 'one core of an AMD EPYC, bf16'}
Models:
- Name: captioner-sl_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-sl_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: SL-Net}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.474, BLEU-2: 0.3015, BLEU-3: 0.1765, BLEU-4: 0.106, METEOR: 0.1618, ROUGE-L: 0.3834,
      CIDEr: 0.2733}
- Name: captioner-ml_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ml_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: ML-Net}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.3977, BLEU-2: 0.2385, BLEU-3: 0.1307, BLEU-4: 0.0756, METEOR: 0.1345, ROUGE-L: 0.3436,
      CIDEr: 0.157}
- Name: captioner-ma_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: MA-Net}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5815, BLEU-2: 0.4068, BLEU-3: 0.2739, BLEU-4: 0.1841, METEOR: 0.1999, ROUGE-L: 0.4505,
      CIDEr: 0.4748}
- Name: captioner-ma-ml_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: MA_ML-Net}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5859, BLEU-2: 0.4112, BLEU-3: 0.2791, BLEU-4: 0.1896, METEOR: 0.2004, ROUGE-L: 0.454,
      CIDEr: 0.4816}
- Name: captioner-ma-ml-sl_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml-sl_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: MA_ML_SL-Net}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5853, BLEU-2: 0.4083, BLEU-3: 0.2754, BLEU-4: 0.1862, METEOR: 0.2001, ROUGE-L: 0.4533,
      CIDEr: 0.4805}
- Name: captioner-sl-ms_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-sl-ms_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'SL-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.4779, BLEU-2: 0.306, BLEU-3: 0.1815, BLEU-4: 0.1115, METEOR: 0.1633, ROUGE-L: 0.3849,
      CIDEr: 0.2752}
- Name: captioner-ml-ms_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ml-ms_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'ML-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.3925, BLEU-2: 0.2352, BLEU-3: 0.1288, BLEU-4: 0.0746, METEOR: 0.1344, ROUGE-L: 0.3418,
      CIDEr: 0.1572}
- Name: captioner-ma-ms_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ms_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5769, BLEU-2: 0.4015, BLEU-3: 0.2715, BLEU-4: 0.1838, METEOR: 0.2009, ROUGE-L: 0.4496,
      CIDEr: 0.4643}
- Name: captioner-ma-ml-ms_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml-ms_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA_ML-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5784, BLEU-2: 0.4048, BLEU-3: 0.2746, BLEU-4: 0.1863, METEOR: 0.2002, ROUGE-L: 0.4494,
      CIDEr: 0.4604}
- Name: captioner-ma-ml-sl-ms_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml-sl-ms_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA_ML_SL-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5834, BLEU-2: 0.407, BLEU-3: 0.2758, BLEU-4: 0.1868, METEOR: 0.2013, ROUGE-L: 0.4513,
      CIDEr: 0.4773}
- Name: captioner-ma-ml-sl-ms-beam5_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml-sl-ms-beam5_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA_ML_SL-Net, multi-scale, beam 5'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.6303, BLEU-2: 0.4476, BLEU-3: 0.3125, BLEU-4: 0.2161, METEOR: 0.2059, ROUGE-L: 0.4652,
      CIDEr: 0.5202}
- Name: captioner-direct_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-direct_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA-Net, direct from ImageNet'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5872, BLEU-2: 0.408, BLEU-3: 0.273, BLEU-4: 0.1826, METEOR: 0.198, ROUGE-L: 0.4501,
      CIDEr: 0.4509}
- Name: captioner-ma-hist_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-hist_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA-Net, histogram pooling'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.5809, BLEU-2: 0.4075, BLEU-3: 0.2764, BLEU-4: 0.1877, METEOR: 0.1947, ROUGE-L: 0.4485,
      CIDEr: 0.4536}
- Name: captioner-ma-ml-sl-ms-retrieval_mv3_1xb100-2k_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-ma-ml-sl-ms-retrieval_mv3_1xb100-2k_flickr8k.py
  Metadata: {Label: 'MA_ML_SL-Net, multi-scale'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {i2s R@1: 26.8, i2s R@5: 53.0, i2s R@10: 66.2, i2s MedR: 5.0, s2i R@1: 19.0, s2i R@5: 43.5,
      s2i R@10: 56.82, s2i MedR: 7.0}
- Name: captioner-tuned_mv3_1xb100-1500_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-tuned_mv3_1xb100-1500_flickr8k.py
  Metadata: {Label: 'tuned, MobileNetV3'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.6391, BLEU-2: 0.4528, BLEU-3: 0.3137, BLEU-4: 0.2133, METEOR: 0.2075, ROUGE-L: 0.465,
      CIDEr: 0.5275}
  Weights: histnet_mm/weights/captioner-tuned_mv3_1xb100-1500_flickr8k-7989a54c.pth
- Name: captioner-tuned_convnext-t_1xb100-1500_flickr8k
  In Collection: captioner
  Config: configs/captioner/captioner-tuned_convnext-t_1xb100-1500_flickr8k.py
  Metadata: {Label: 'tuned, ConvNeXt-T'}
  Results:
  - Task: Image Captioning
    Dataset: Flickr8k
    Metrics: {BLEU-1: 0.6597, BLEU-2: 0.481, BLEU-3: 0.3401, BLEU-4: 0.2363, METEOR: 0.2168, ROUGE-L: 0.4865,
      CIDEr: 0.6102}
