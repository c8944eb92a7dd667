"""How genes and types of part are declared, and the tree of parts that holds their values."""
