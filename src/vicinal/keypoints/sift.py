"""RootSIFT (Arandjelović and Zisserman, 2012) at OpenCV's SIFT keypoints."""

import numpy as np
from PIL import Image

from vicinal.arrays import Floats

LONGEST_SIDE = 512
_MOST_KEYPOINTS = 2000
_CONTRAST = 0.01  # a quarter of OpenCV's default, which finds too little in soft photos


def root_sift(image: Image.Image) -> Floats:
    """Descriptors (n, 128), whose dot products are the Hellinger kernel of plain SIFT."""
    import cv2

    grey = image.convert("L")
    grey.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    detector = cv2.SIFT.create(_MOST_KEYPOINTS, contrastThreshold=_CONTRAST)
    found = detector.detectAndCompute(np.asarray(grey), None)[1]
    if found is None:
        return np.empty((0, 128), np.float32)
    descriptors: Floats = np.sqrt(found / np.maximum(found.sum(axis=1, keepdims=True), 1))
    return descriptors
