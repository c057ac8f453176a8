"""Squares a matrix on each of the first N GPUs: `compute_script.py FRAMEWORK N`.

It runs inside the interpreter that is validated, which may be any from 2.7 on.
"""

import sys

if __name__ == "__main__":
    del sys.path[0]  # RunFix's own modules lie there.

import json

MYPY = False
if MYPY:
    from typing import Any  # noqa: F401 (named in the type comments)

SIZE = range(32)
# Small whole numbers, so that every precision gives the exact product.
MATRIX = [[float((3 * row + column) % 7) for column in SIZE] for row in SIZE]
SQUARE = [[sum(MATRIX[row][k] * MATRIX[k][column] for k in SIZE) for column in SIZE] for row in SIZE]


def with_torch(gpu):
    # type: (int) -> Any
    matrix = __import__("torch").FloatTensor(MATRIX).cuda(0).cuda(gpu)
    return matrix.mm(matrix).cpu().tolist()


def with_tensorflow(gpu):
    # type: (int) -> Any
    tensorflow = __import__("tensorflow")
    v1 = getattr(tensorflow.compat, "v1", tensorflow)
    config = v1.ConfigProto(allow_soft_placement=False, gpu_options=v1.GPUOptions(allow_growth=True))
    with v1.Graph().as_default(), v1.Session(config=config) as session:
        with v1.device("/gpu:0"):
            fed = v1.placeholder(v1.float32)  # A constant would be folded on the CPU.
            matrix = v1.abs(fed)
        with v1.device("/gpu:" + str(gpu)):
            square = v1.matmul(matrix, matrix)
        return session.run(square, {fed: MATRIX}).tolist()


if __name__ == "__main__":
    compute = {"torch": with_torch, "tensorflow": with_tensorflow}[sys.argv[1]]
    for number in range(int(sys.argv[2])):
        print("\n" + json.dumps({"runfix": {"gpu": number, "right": compute(number) == SQUARE}}))
