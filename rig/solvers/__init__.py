"""Inverse kinematics and splines, as functions of arrays that hold no state."""
