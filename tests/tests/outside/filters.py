"""Runs some of OpenCV's filters with OpenCL, and prints a hash of each result."""

import hashlib

import cv2
import numpy as np

assert cv2.ocl.useOpenCL(), "OpenCV has found no OpenCL device"
picture = cv2.UMat(np.random.default_rng(1).integers(0, 256, (1080, 1920, 3), dtype=np.uint8))
for _ in range(3):
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    smooth = cv2.bilateralFilter(grey, 9, 50, 50)
    small = cv2.resize(cv2.Sobel(smooth, cv2.CV_8U, 1, 0), (640, 360))
    print(hashlib.sha256(small.get().tobytes()).hexdigest())
