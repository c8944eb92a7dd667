"""Simulated artists, each of whom measures how far a creature is from a hidden target.

They are given flat genes, as a `.creature` file holds them. None knows the features that guidance learns from.
"""

import math
import zlib
from functools import cache

import numpy as np
from PIL import Image, ImageDraw

from beastwright.core import Genome
from beastwright.core.anatomy.build import build_body
from beastwright.core.genetics.schema import gene_of
from beastwright.core.vectors import unit
from beastwright.rig.fitting.ellipsoid_proxy import pieces_of

FEW = 4
SIDE = 72
VIEWS = np.array([[[0, 0, 1], [0, 1, 0]], [[0.8, 0, 0.6], [0, 1, 0]]])
SPOKES = np.array([(np.cos(turn), np.sin(turn)) for turn in np.arange(6) * np.pi / 3])


def silhouettes(genes):
    """From the side and three-quarters, filling the picture as it fills a cell."""
    pieces = pieces_of(build_body(Genome.from_genes(genes)))
    blobs = np.concatenate([each for (chain, _, _), each in pieces.items() if not chain.endswith("_R")])
    masks = []
    for view in VIEWS:
        seen = (np.concatenate([blobs, blobs * (-1, 1, 1)]) if view[0, 0] else blobs) @ view.T
        rims = seen[:, :1] + unit(SPOKES @ seen[:, 1:].swapaxes(1, 2)) @ seen[:, 1:]
        low, high = rims.min(axis=(0, 1)), rims.max(axis=(0, 1))
        picture = Image.new("1", (SIDE, SIDE))
        pen = ImageDraw.Draw(picture)
        for corners in (((rims - (low + high) / 2) / (high - low).max() + 0.5) * SIDE).reshape(len(rims), -1).tolist():
            pen.polygon(corners, 1)
        masks.append(np.asarray(picture))
    return np.array(masks)


def by_silhouette(target, seed):
    wanted = silhouettes(target)

    def distance(genes):
        seen = silhouettes(genes)
        return 1 - (seen & wanted).sum() / (seen | wanted).sum()

    return distance


def by_all_genes(target, seed):
    """A few genes matter a lot and most a little."""

    @cache
    def weight(key):
        gene = gene_of(key)
        care = np.random.default_rng([seed, zlib.crc32(gene.key.encode())]).lognormal(0, 1.2)
        return care * (0.1 if "segment" in key else 4 if gene.name == "count" else 1) / (1 + gene.key.count(".")) ** 2

    return lambda genes: sum(weight(key) * _gap(key, genes, target) for key in target) / sum(map(weight, target))


def by_few_genes(target, seed):
    """Only a few sizes, amounts or colours matter. They are drawn from all of the target's but single segments'."""
    usual = {key: gene_of(key).usual for key in target if "segment" not in key and not gene_of(key).whole}
    keys = np.random.default_rng([seed, 3]).choice([key for key in usual if np.ptp(usual[key])], FEW, replace=False)
    return lambda genes: sum(_gap(key, genes, target) for key in keys.tolist()) / FEW


def _gap(key, genes, target):
    """A gene that a creature lacks, or another count or style, is half of its range away."""
    gene, value = gene_of(key), genes.get(key)
    if gene.whole or value is None:
        return 0.5 * (value != target[key])
    gap = math.remainder(value - target[key], gene.limits[1]) if gene.wraps else value - target[key]
    return min(abs(gap) / (gene.usual[1] - gene.usual[0] or 1), 1)


ARTISTS = {"few": by_few_genes, "all": by_all_genes, "silhouette": by_silhouette}
