"""What a subscribing program uses. It imports neither OpenCV nor onnxruntime."""
