from jobs.repair.situation import Strategy

STRATEGIES: list[Strategy] = []
