"""Lines, planes, circles, spheres, ellipses and cylinders through points."""
