Import:
- configs/histnet_fcn/metafile.yml
- configs/histnet_dinov2/metafile.yml
- configs/histnet_vgg/metafile.yml
- configs/histnet_faster_rcnn/metafile.yml
- configs/captioner/metafile.yml
