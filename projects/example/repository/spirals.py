"""Two noisy, interleaved spirals."""

import math
import random

Point = tuple[float, float]


def sample(count: int, rng: random.Random) -> list[tuple[Point, int]]:
    points = []
    for index in range(count):
        label, radius = index % 2, 0.1 + 0.9 * rng.random()
        angle = 4 * math.pi * radius + math.pi * label
        x, y = (radius * wave(angle) + rng.gauss(0, 0.06) for wave in (math.cos, math.sin))
        points.append(((x, y), label))
    return points
