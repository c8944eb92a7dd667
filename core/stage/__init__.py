"""A place to show creatures in: terrain, roads, props and herds, and the file that holds them."""
