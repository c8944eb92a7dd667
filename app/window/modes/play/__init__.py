"""The Play view, in which the artist steers a creature over rough ground."""
