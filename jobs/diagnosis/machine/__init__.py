"""What is known of the machine: from the probe, or from what a person pasted."""
