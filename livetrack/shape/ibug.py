"""The iBUG-68 face markup. Left and right are the person's own."""

import numpy as np

MARKUP = "ibug-68"
POINTS = 68
JAW, CHIN = range(17), 8
RIGHT_BROW, LEFT_BROW = range(17, 22), range(22, 27)
NOSE_BRIDGE, NOSE_BASE = range(27, 31), range(31, 36)
RIGHT_EYE, LEFT_EYE = range(36, 42), range(42, 48)
EYES = slice(36, 48)
OUTER_LIPS, INNER_LIPS = range(48, 60), range(60, 68)
INNER = slice(17, 68)
OUTER_EYE_CORNERS = (36, 45)
UPPER_LIDS, LOWER_LIDS = [37, 38, 43, 44], [41, 40, 47, 46]
UPPER_LIP, LOWER_LIP = [61, 62, 63], [67, 66, 65]

# MIRROR[i] is the point that takes the place of point i in a mirrored picture.
MIRROR = np.array(
    [
        *reversed(JAW),
        *reversed(LEFT_BROW),
        *reversed(RIGHT_BROW),
        *NOSE_BRIDGE,
        *reversed(NOSE_BASE),
        *(45, 44, 43, 42, 47, 46, 39, 38, 37, 36, 41, 40),
        *(54, 53, 52, 51, 50, 49, 48, 59, 58, 57, 56, 55),
        *(64, 63, 62, 61, 60, 67, 66, 65),
    ]
)
