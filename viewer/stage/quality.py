"""The qualities in which a stage is drawn. This module does not import OpenGL."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RenderQuality:
    taps: int = 12  # Each pixel samples the shadow maps so many times. At 0 there are no shadows, markings or clouds.
    shadow_side: int = 4096
    smooth: bool = True
    dummies_under: float = 0.0  # Things under this fraction of the view's height are drawn as dummies.


FINAL = RenderQuality()
FILMED = RenderQuality(4, 2048, dummies_under=0.02)
STILL = RenderQuality(4, 2048, dummies_under=0.03)
SLOW_STILL = RenderQuality(1, 1536, False, 0.05)
INTERACTIVE = RenderQuality(0, smooth=False, dummies_under=0.3)
