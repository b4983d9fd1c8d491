MESSAGES = {
    "needs_extra": '{file} is a PLY file, and reading those needs an extra. Install it with: pip install "kaiki[ply]"',
    "damaged": "{file} can't be read as PLY: it is cut short, has no vertices, or mixes faces of different sizes. Export it again, as a point cloud or as XYZ text.",
}
