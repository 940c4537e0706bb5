"""Supplying the compiled ops of mmcv, which has no wheel for a current torch."""
