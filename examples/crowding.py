"""SNE beside t-SNE on handwritten digits: python examples/crowding.py docs/images/crowding.png"""

import sys

from matplotlib import pyplot
from sklearn.datasets import load_digits

import vicinal

vectors, digits = load_digits(return_X_y=True)
figure, axes = pyplot.subplots(1, 2, figsize=(11, 5.2), layout="constrained")
for ax, title, kind in zip(axes, ("SNE", "t-SNE"), (vicinal.SNE, vicinal.TSNE), strict=True):
    vicinal.plot(kind(random_state=0).fit_transform(vectors), digits, ax=ax)
    ax.set_title(title)
figure.savefig(sys.argv[1], dpi=110)
