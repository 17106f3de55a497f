"""Real numbers to 50 digits. Their types are in reals.pyi, since mpmath declares none."""

import mpmath

mp = mpmath.mp.clone()
mp.dps = 50

Real = mp.mpf
