"""Writers for GLB, glTF, OBJ and USD files."""
