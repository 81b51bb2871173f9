"""Files as people save them. `load` is the way in."""
