"""One frame of one track: predict, align, measure, fuse, update.

A stage reads the track's `State` and fills in its part of the `Frame`. Only `update` changes the
state. Points are complex numbers, x + iy, and lengths are in pixels of the face's crop.
"""
