"""Stored poses and keyed clips on a control rig."""
