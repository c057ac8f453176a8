"""How far a result was reproduced: metric readers, target matching and the ladder."""
