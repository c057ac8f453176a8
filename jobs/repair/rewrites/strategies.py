from jobs.repair.situation import Strategy

STRATEGIES: list[Strategy] = []
FORESIGHTS: list[Strategy] = []
