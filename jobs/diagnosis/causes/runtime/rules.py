from jobs.diagnosis.case import Rule

RULES: list[Rule] = []
