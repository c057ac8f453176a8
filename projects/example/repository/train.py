"""Logistic regression on random Fourier features."""

import argparse
import json
import math
import operator
import random
from pathlib import Path

import picture
import spirals


class Model:
    def __init__(self, features: int, bandwidth: float, rng: random.Random) -> None:
        self.waves = [
            (rng.gauss(0, bandwidth), rng.gauss(0, bandwidth), rng.uniform(0, 2 * math.pi))
            for _ in range(features)
        ]
        self.weights = [0.0] * features

    def embed(self, point: spirals.Point) -> list[float]:
        scale = math.sqrt(2 / len(self.waves))
        return [scale * math.cos(a * point[0] + b * point[1] + phase) for a, b, phase in self.waves]

    def probability(self, features: list[float]) -> float:
        return 1 / (1 + math.exp(-sum(map(operator.mul, self.weights, features))))

    def learn(self, features: list[float], label: int, rate: float) -> float:
        error = label - self.probability(features)
        self.weights = [weight + rate * error * x for weight, x in zip(self.weights, features, strict=True)]
        return -math.log(1 - abs(error))

    def accuracy(self, examples: list[tuple[list[float], int]]) -> float:
        return sum(round(self.probability(features)) == label for features, label in examples) / len(examples)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", type=Path, default="config.json")
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    config = json.loads(options.config.read_text())
    rng = random.Random(config["seed"] if options.seed is None else options.seed)
    model = Model(config["features"], config["bandwidth"], rng)
    train, validation, test = (
        [(model.embed(point), label) for point, label in spirals.sample(count, rng)]
        for count in (3000, 500, 2000)
    )
    for epoch in range(1, config["epochs"] + 1):
        rng.shuffle(train)
        loss = 0.0
        for seen, (features, label) in enumerate(train, 1):
            loss += model.learn(features, label, config["learning_rate"])
            if seen % 300 == 0:
                print(f"\rEpoch {epoch:2} [{'=' * (seen // 300):10}]", end="", flush=True)
        print(f" train_loss={loss / len(train):.4f} val_accuracy={model.accuracy(validation):.4f}")
    picture.save(Path("results/boundary.png"), lambda point: model.probability(model.embed(point)))
    print(f"\033[32mTest accuracy: {model.accuracy(test):.2%}\033[0m")


if __name__ == "__main__":
    main()
