"""Who may act, and the hash-chained record of what they did."""
