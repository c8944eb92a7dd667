"""Generates the procedural clips of one creature."""

from beastwright.core.anatomy.body import Body, ChainType
from beastwright.rig.controls.control_rig import ControlRig
from beastwright.rig.motion import action_clips, travel_clips
from beastwright.rig.motion.body_metrics import BodyMetrics
from beastwright.rig.motion.clip_catalogue import GENERATED, IDLE, SWIM, WALK, WITH_WINGS, joins_of
from beastwright.rig.motion.clip_joins import join
from beastwright.rig.motion.facial_motion import animate_face
from beastwright.rig.motion.gaits import gaits_of
from beastwright.rig.motion.head_avoidance import HeadAvoidance
from beastwright.rig.motion.procedural_clip import ProceduralClip
from beastwright.rig.motion.travel_path import HeightField

FROUDE_RANGE = (0.03, 6.0)
_MAKERS = travel_clips.MAKERS | action_clips.MAKERS


class ClipGenerator:
    def __init__(self, body: Body, rig: ControlRig) -> None:
        self.rig, self.metrics = rig, BodyMetrics(body, rig)
        metrics, self._avoidance = self.metrics, HeadAvoidance(body, rig) if len(rig.heads) > 1 else None
        long_tailed = any(tail.length > metrics.torso for tail in metrics.tails)
        paddled = metrics.sprawl > 0.5 and long_tailed and not metrics.legs.spindly.any() if metrics.legs else True
        has = dict.fromkeys(WITH_WINGS, bool(metrics.having(ChainType.WING)))
        has[SWIM] = paddled or bool(metrics.having(ChainType.FIN))
        self.clips = [name for name in GENERATED if has.get(name, True)]
        self._made: dict[str, ProceduralClip] = {}

    @property
    def gaits(self) -> list[str]:
        return list(gaits_of(self.metrics))

    def clip(self, name: str) -> ProceduralClip:
        """A clip lasts a whole number of frames. It is made once, so callers must not change it."""
        if name not in self._made:
            leaves, enters = joins = joins_of(name)
            loops = [self.clip(loop) for loop in joins if loop and loop not in (IDLE, name)]
            motion = self._heads_apart(_MAKERS[name](self.metrics, *loops))
            animate_face(motion.curves, name)
            if leaves != name:
                join(motion, self.clip(leaves), self.clip(enters) if enters else None)
            self._made[name] = motion
        return self._made[name]

    def usual_froude(self, name: str) -> float:
        return travel_clips.usual_froude(self.metrics, name)

    def travel(self, speed: float, gait: str | None = None) -> ProceduralClip:
        """Generate travel at exactly this speed, in the gait that suits it unless one is named."""
        motion = self._heads_apart(travel_clips.travel(self.metrics, speed, gait, lambda _, seconds: seconds))
        animate_face(motion.curves, WALK)
        return motion

    def rough_ground(self) -> HeightField:
        """Return hills that are as hard for this creature as they would be for any other."""
        metrics = self.metrics
        clear = min(metrics.stature, 2.5 * metrics.belly + 0.3 * metrics.stature) if metrics.legs else metrics.girth * 4
        return HeightField.rough(max(5 * metrics.stature, 3 * metrics.torso), 0.2 * clear)

    def _heads_apart(self, motion: ProceduralClip) -> ProceduralClip:
        if self._avoidance:
            self._avoidance.apply(motion.curves)
        return motion
