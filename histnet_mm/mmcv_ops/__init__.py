"""Supplying ``mmcv._ext``, the compiled part of mmcv, which has no wheel for a current torch."""
