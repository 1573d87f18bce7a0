import numpy as np

from vicinal.encoders.protocol import Encoder


class Colours(Encoder):
    """A quick encoder, a picture's 4 x 4 colours, that counts its work and can break off."""

    revision, preprocessing = "1", "4 x 4"

    def __init__(self, name="colours", stop_after=None):
        self.name, self.stop_after, self.seen = name, stop_after, []

    def encode_images(self, images):
        if self.stop_after is not None and len(self.seen) >= self.stop_after:
            raise KeyboardInterrupt
        self.seen += images
        return np.array([np.ravel(image.resize((4, 4))) + 1.0 for image in images])
