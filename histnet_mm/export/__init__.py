"""Models for use without this package: the base alone, and ONNX."""
