"""The stage, which is a scene of terrain, roads, props and herds, and the file that holds one."""
