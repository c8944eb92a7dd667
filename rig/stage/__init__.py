"""The creatures on a stage: herd members, their trajectories and animation, and the export of the scene."""
